import importlib.metadata

import click

from dse.cli import options
from dse.cli.rows import print_grid, print_json
from dse.config.targets import all_built_in
from dse.engine.cluster.connection import why_no_dask
from dse.engine.probing import ToolMissing
from dse.files import cache_dir
from dse.study.availability import full_toolbox, why_unavailable


@click.command("doctor")
@options.as_json
def command(as_json: bool) -> None:
    """Show which tools are found, and how to get the others. Exits with 1 if no target can run."""
    toolbox = full_toolbox()
    tools = {}
    for name, spec in toolbox.specs.items():
        if not spec.purpose:  # it stands for whatever program a target names
            continue
        try:
            tools[name] = {"found": True, "for": spec.purpose, "detail": toolbox[name].version}
        except ToolMissing as missing:
            tools[name] = {"found": False, "for": spec.purpose, "detail": str(missing)}
    no_dask = why_no_dask()
    detail = no_dask or f"distributed {importlib.metadata.version('distributed')}"
    tools["dask"] = {"found": not no_dask, "for": "clusters", "detail": detail}
    targets = {target.name: why_unavailable(target, toolbox) or "ready" for target in all_built_in()}
    if as_json:
        print_json({"tools": tools, "targets": targets, "cache": str(cache_dir())})
    else:
        print_grid(
            ("tool", "for", "version, or how to get it"), [(name, t["for"], t["detail"]) for name, t in tools.items()]
        )
        click.echo()
        print_grid(("target", "state"), list(targets.items()))
        click.echo(f"\nCache: {cache_dir()}")
    click.get_current_context().exit("ready" not in targets.values())
