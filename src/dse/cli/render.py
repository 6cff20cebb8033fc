import re
from pathlib import Path

import click

from dse.cli import options
from dse.cli.rows import print_json
from dse.files import write_atomically


@click.command("render")
@options.named_designs
@options.config
@click.option("--out", type=click.Path(path_type=Path), help="The output folder.  [default: rendered/<design>]")
@options.as_json
def command(designs: tuple[str, ...], config: Path | None, out: Path | None, as_json: bool) -> None:
    """Write a design's HDL and C as the tools get it. With several designs, each gets a folder inside --out."""
    study = options.selection(config, designs, ("*",), "render")
    written = {}
    for design in study.designs():
        own = re.sub(r"[^\w=,()+-]", "_", design.name.replace(", ", ","))
        folder = out if out and len(study.variants) == 1 else (out or Path("rendered")) / own
        c_files = design.hls.files if design.hls else {}
        for name, content in (design.sources.files | c_files).items():
            write_atomically(folder / name, content)
        units = [str(folder / unit) for unit in design.sources.units]
        if design.hls:
            units += [str(folder / unit) for unit in design.hls.units]
        written[design.name] = {
            "top": design.top,
            "parameters": design.parameters,
            "defines": design.defines,
            "files": units,
        }
    if as_json:
        print_json(written)
    else:
        click.echo("\n".join(unit for about in written.values() for unit in about["files"]))
