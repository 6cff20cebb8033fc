from dataclasses import asdict

import click

from dse.cli import options
from dse.cli.rows import print_json
from dse.engine.cache import Cache
from dse.errors import DseError


@click.command("cache")
@click.option("--prune", is_flag=True, help="Remove the folders of failed runs, and damaged entries.")
@click.option("--older-than", type=click.FloatRange(0), metavar="DAYS", help="Prune runs unused for this long too.")
@click.option("--max-size", type=click.FloatRange(0), metavar="MB", help="Prune the least recently used to this size.")
@click.option("--clear", is_flag=True, help="Prune everything.")
@options.as_json
def command(prune: bool, older_than: float | None, max_size: float | None, clear: bool, as_json: bool) -> None:
    """Show the cache, or prune it. Results folders are never touched."""
    cache = Cache()
    before = usage = cache.usage()
    if prune or clear or older_than is not None or max_size is not None:
        try:
            cache.prune(older_than, 0 if clear else max_size and max_size * 1e6)
        except BlockingIOError:
            raise DseError(f"a sweep is using {cache.root}. Prune when it has ended.") from None
        usage = cache.usage()
    if as_json:
        print_json({"folder": str(cache.root), **asdict(usage)})
        return
    click.echo(
        f"{cache.root}: {usage.runs:,} runs, {usage.failed_runs:,} failed or running, {usage.size_bytes / 1e6:,.1f} MB"
    )
    if usage != before:
        click.echo(
            f"Removed {before.runs - usage.runs:,} runs and {(before.size_bytes - usage.size_bytes) / 1e6:,.1f} MB"
        )
