"""Keeping a model to the files that are in its cache key. This guards against stale results, not against malice."""

import os
import site
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

_SYSTEM_FOLDERS = ("/dev", "/proc", "/sys", "/etc", "/usr/share", "/usr/lib")
"""Libraries read these for devices, time zones and the like."""
_PACKAGE_FOLDER_NAMES = ("site-packages", "dist-packages")


def _readable_folders(run_folder: Path) -> list[Path]:
    """The run's folder, dse itself, the standard library and the installed packages."""
    folders = [run_folder, Path(__file__).parents[2], *map(Path, _SYSTEM_FOLDERS)]
    folders += [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    folders += [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]
    folders += [Path(folder) for folder in sys.path if Path(folder).name in _PACKAGE_FOLDER_NAMES]
    if sys.pycache_prefix:
        folders.append(Path(sys.pycache_prefix))
    return [form for folder in folders for form in (folder.absolute(), folder.resolve())]


def refuse_other_files() -> None:
    """From now on, end the program if it imports or reads a file whose change would not cause a new run."""

    def refuse(verb: str, path: Path) -> None:
        sys.exit(
            f"ERROR: the model {verb} {path}, and would not be run again if that changed: "
            "list it under `model.files` and use it from there, or install it as a package"
        )

    watch_other_files(Path.cwd(), refuse)


def watch_other_files(run_folder: Path, report: Callable[[str, Path], None]) -> None:
    """From now on, report `imports` or `reads` and the path of each such file."""
    folders = _readable_folders(run_folder)
    own_files: set[Path] = set()

    def check(name: str | bytes | os.PathLike[str], is_replaced: bool) -> None:
        path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (links in installed packages may lead anywhere)
        if is_replaced:
            own_files.add(path)
        if path in own_files or any(map(path.is_relative_to, folders)) or not path.is_file():
            return
        if path.suffix in (".nbi", ".nbc"):  # numba's cache, which is elsewhere for a read-only installation
            return
        if path.parent.name == "__pycache__":
            path = path.parent.parent / f"{path.name.partition('.')[0]}.py"
        report("imports" if path.suffix in (".py", ".pyc", ".so") else "reads", path)

    def watch(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            flags = arguments[2]
            check(arguments[0], isinstance(flags, int) and bool(flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)))
        elif event == "import" and isinstance(arguments[1], str):  # a compiled extension
            check(arguments[1], is_replaced=False)

    sys.addaudithook(watch)
