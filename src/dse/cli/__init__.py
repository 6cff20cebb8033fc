"""The command line: the only code that prints or chooses an exit status."""

import gc
import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

import click

from dse.cli.interrupts import EXIT_STATUS, INTERRUPTED, interruptible
from dse.errors import DseError, InputError

# Each command is `command` in the module of its name. It is imported only when run, which keeps `--help` quick.
COMMANDS = {
    "sweep": "Measure every design x target x constraint of a config.",
    "fmax": "Search for the highest frequency of one design.",
    "fit": "Find the smallest and slowest FPGA that meets a clock.",
    "scan": "Show slack against requested frequency.",
    "explore": "Find the Pareto front of a space too large to sweep.",
    "verify": "Simulate the designs of a config, without synthesis.",
    "render": "Write a design's HDL.",
    "init": "Write a first config for your own HDL.",
    "list": "List the built-in designs, targets and strategies.",
    "doctor": "Show which tools are found, and how to get the others.",
    "fetch": "Download a public cell library.",
    "analyze": "Rank a table's designs and recommend one.",
    "report": "Write the analysis as HTML, figures and tables.",
    "compare": "Show what changed between two tables or git revisions beyond noise.",
    "replay": "Run one row, or a whole results folder, again from nothing.",
    "explain": "Show a row's critical path, and its area and power by instance.",
    "export": "Write a row's netlist and reports, with a Makefile that repeats it.",
    "testbed": "Simulate a hash core behind AXI-Stream FIFOs and a DMA.",
    "tvla": "Test masked designs for leakage, on simulated power traces.",
    "cache": "Show or prune the cache.",
    "benchmark": "Measure dse itself: its overhead and its searches.",
}

_Command = TypeVar("_Command", bound=Callable[..., Any])


def option_group(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """One decorator that gives a command all these options, in this order."""

    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _import(name: str) -> ModuleType:
    """Import a command's module with the garbage collector off, as what an import makes lives to the end."""
    if name not in sys.modules:
        gc.disable()
        try:
            importlib.import_module(name)
        finally:
            gc.enable()
        if "pyslang" not in sys.modules:  # it would report its frozen objects as leaked
            gc.freeze()
    return sys.modules[name]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS]  # `list` is the command's module here, once that is imported

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = _import(f"dse.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([*COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        with interruptible():
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except DseError as error:
                click.echo(f"Error: {error}", err=True)
                ctx.exit(2 if isinstance(error, InputError) else 1)
            except OSError as error:
                click.echo(f"Error: {_describe(error)}", err=True)
                ctx.exit(1)
            except KeyboardInterrupt:
                click.echo(INTERRUPTED, err=True)
                ctx.exit(EXIT_STATUS)


def _describe(error: OSError) -> str:
    """The path and the cause, without Python's `[Errno 2]`."""
    if isinstance(error, FileNotFoundError) and error.filename is None:  # only `getcwd` fails like that
        return f"{os.environ.get('PWD', '.')}: the current folder no longer exists"
    if error.filename is None:
        return error.strerror or str(error)
    return f"{error.filename}: {error.strerror}"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="dse")
def main() -> None:
    """Hardware design-space exploration: verified area, power and timing on ASIC and FPGA."""


if "_DSE_COMPLETE" in os.environ:  # a shell asks for completions
    importlib.import_module("dse.cli.completion").install(COMMANDS)
