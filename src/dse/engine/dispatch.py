"""Dispatch through edalize: a plan's commands become a flow whose folder reruns by hand with `make`."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from edalize.flows.edaflow import Edaflow, FlowGraph

from dse.engine.plan import INTO


def shell_line(argv: Sequence[str]) -> str:
    if len(argv) > 2 and argv[-2] == INTO:
        return f"{shlex.join(argv[:-2])} > {shlex.quote(argv[-1])}"
    return shlex.join(argv)


class _PlanFlow(Edaflow):  # type: ignore[misc]
    """edalize's stock flows keep options between runs and do not quote them, so every plan uses this one."""

    def configure_flow(self, flow_options: object) -> FlowGraph:
        recipe = [[shell_line(argv).replace("$", "$$")] for argv in self.edam["dse_commands"]]
        self.commands.add(recipe, ["dse_plan"], [])
        self.commands.set_default_target("dse_plan")
        return FlowGraph()


def configure(folder: Path, commands: Sequence[Sequence[str]]) -> list[str]:
    """Write the Makefile, and return the command that runs it."""
    if any("\n" in word for argv in commands for word in argv):
        raise ValueError("a command's argument holds a line break")
    flow = _PlanFlow({"name": "dse", "flow_options": {}, "dse_commands": commands}, str(folder))
    flow.configure()
    program, arguments = flow.build_runner.get_build_command()
    if not shutil.which(program):  # pip cannot install make
        return ["/bin/sh", "-ec", "\n".join(map(shell_line, commands))]
    return [program, "--silent", "--no-builtin-rules", *arguments]
