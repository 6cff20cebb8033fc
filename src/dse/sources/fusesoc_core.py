"""The files of a FuseSoC core and of the cores that it depends on, which are looked for in and below its folder."""

from pathlib import Path
from types import SimpleNamespace

from fusesoc.capi2.core import Core
from fusesoc.coremanager import CoreManager, DependencyError
from fusesoc.librarymanager import Library

from dse.errors import InputError, suggestion
from dse.model.design import Value
from dse.sources.file_set import FileSet
from dse.sources.literals import IDENTIFIER

_HDL_TYPES = ("verilogSource", "systemVerilogSource", "vhdlSource")


def read_core(files: FileSet, path: Path, target: str) -> None:
    # FuseSoC's own Config would read the user's libraries and create folders.
    config = SimpleNamespace(
        cache_root="", library_root="", resolve_env_vars_early=False, allow_additional_properties=True
    )
    manager = CoreManager(config)
    try:
        manager.add_library(Library("dse", str(path.parent)), set())
        top = next((core for core in manager.get_cores().values() if Path(core.core_file) == path), None)
        if top is None:
            raise InputError(f"{path}: FuseSoC cannot read this core")
        targets = list(top.get_data({}).targets)
        if target not in targets:
            raise InputError(f"{path} has no target '{target}' (`core_target`). {suggestion(target, targets)}")
        known: dict[str, dict[str, Value]] = {}
        for core in manager.get_depends(top.name, {"target": target, "is_toplevel": True}):
            flags = {"target": target, "is_toplevel": core is top}
            if core.provider or core.get_ttptttg(flags):
                raise InputError(
                    f"{core.core_file} downloads or generates files. Run FuseSoC, and list the files it makes"
                )
            _add_files(files, core, flags)
            known |= core.get_parameters(flags, known)
        if top.get_data(flags).targets[target].toplevel:
            files.top = top.get_toplevel(flags)
    except DependencyError as error:
        raise InputError(f"{path}: the core {error.value} is not in or below {path.parent}") from None
    except (SyntaxError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    if not all(IDENTIFIER.fullmatch(name) for name in [*known, files.top or "top"]):
        raise InputError(f"{path}: the top level or a parameter has no plain HDL name")
    for name, parameter in known.items():
        if "default" in parameter and parameter["paramtype"] in ("vlogdefine", "vlogparam", "generic"):
            (files.defines if parameter["paramtype"] == "vlogdefine" else files.parameters)[name] = parameter["default"]


def _add_files(files: FileSet, core: Core, flags: dict[str, object]) -> None:
    for entry in core.get_files(flags):
        path = (Path(core.files_root) / entry["name"]).resolve()
        if not path.exists():
            raise InputError(f"{core.core_file} lists {entry['name']}, which is missing")
        if entry.get("is_include_file"):
            files.include_dirs.append(
                Path(core.files_root) / entry["include_path"] if "include_path" in entry else path.parent
            )
        elif entry.get("file_type", "").startswith(_HDL_TYPES):
            files.add_hdl(path)
        elif "copyto" in entry and path.is_file():
            files.data.append(path)
