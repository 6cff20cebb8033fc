"""The programs that a target names, as tools whose versions enter the cache key."""

import re
import shlex
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from dse.engine.licences import without_values
from dse.engine.probing import Tool, ToolMissing, ask, files_version
from dse.engine.tools import ToolSpec
from dse.flows.external.locating import find_executable

_VERSION_OPTIONS = {
    **dict.fromkeys(("dc_shell", "dc_shell-t", "dc_shell-xg-t", "dcnxt_shell", "pt_shell", "fc_shell"), "-version"),
    **dict.fromkeys(("genus", "innovus", "tempus", "vivado", "openroad", "sta"), "-version"),
    **dict.fromkeys(("quartus_sh", "nextpnr-ecp5", "nextpnr-ice40", "nextpnr-himbaechel", "ghdl"), "--version"),
    **dict.fromkeys(("xtclsh", "diamondc", "radiantc", "libero", "gw_sh", "tclsh"), ""),
    "yosys": "-V",
}
"""The option with which each of these programs states its version. Those without one would open a shell."""
_VERSION_LINE = re.compile(r"^(?!.*(?i:error|fatal|warning|@)).*(?:\d[.Q]\d|(?i:version)\W*\d).*", re.MULTILINE)


class _Program(ToolSpec):
    def find(self, detail: str) -> Tool:
        """The program that the detail names. It is asked anew by each command, as a wrapper may start another build."""
        name, *given = shlex.split(detail)
        path = find_executable(name)
        if not path:
            raise ToolMissing(f"{name} is not {'a program' if '/' in name else 'on PATH'}.")
        real = path.resolve()
        option = given[0] if given else _VERSION_OPTIONS.get(path.name, "" if _ignores_options(real) else "--version")
        stated = _stated_version(path, option) if option else None
        return Tool((str(path),), f"{stated or real} (checksum {files_version(real.parent, [real])})")


PROGRAM = _Program("program", purpose="")


def _ignores_options(program: Path) -> bool:
    """Whether it is a shell script that would do its whole work when it is asked for its version."""
    with program.open("rb") as file:
        is_shell_script = re.match(rb"#!.*[/ ](?:ba|da|k|z|c|tc)?sh\b", file.readline(200))
        return bool(is_shell_script) and not re.search(rb"-version|\$[@*]|\$\{@|\$argv", file.read())


def _stated_version(program: Path, option: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        run = ask((str(program), *option.split()), Path(folder))
    line = _VERSION_LINE.search(f"{run.stdout}\n{run.stderr}".replace(folder, ""))
    return without_values(" ".join(line[0].split())) if line and not run.returncode else None


def tool_for(program: str, version_options: Mapping[str, str]) -> str:
    """Return the name by which a plan knows the program."""
    words = [program, version_options[program]] if program in version_options else [program]
    return f"{PROGRAM.name}:{shlex.join(words)}"


def known_programs_in(texts: Iterable[str]) -> list[str]:
    """Return the EDA tools that these scripts name and this machine has."""
    words = {word for text in texts for word in re.findall(r"(?<![\w.$/-])[\w-]+(?![\w.])|(?<=\s)/[\w./-]+", text)}
    return sorted(word for word in words if Path(word).name in _VERSION_OPTIONS and find_executable(word))
