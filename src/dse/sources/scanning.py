"""Light reading of HDL text, for what is needed before a tool can run."""

import re
from dataclasses import dataclass

_COMMENT_OR_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
_DECLARED = re.compile(r"^[ \t]*(?:package|entity)\s+(?!body\b)(\w+)", re.MULTILINE | re.IGNORECASE)
_USED = re.compile(r"\b(\w+)::|\b(?:work\.|package\s+body\s+|architecture\s+\w+\s+of\s+)(\w+)", re.IGNORECASE)
_DIRECTIVE = re.compile(r"^[ \t]*`(?:define|ifn?def|elsif|else|endif|include|timescale)\b(?:\\\n|.)*", re.MULTILINE)
# In a module's header, the first `parameter` may be left out.
_PARAMETERS = re.compile(
    r"(?:\bparameter\b|^\s*(?:import\b[^;]*;\s*)*#\s*\()(.*?)(?=;|\)\s*\(|\b(?:parameter|localparam)\b)", re.DOTALL
)
_MACRO_USED = re.compile(r"`(?:(?:ifn?def|elsif)\s+)?(\w+)")


def without_comments(verilog: str) -> str:
    """Comments become blanks, so every other character keeps its place."""
    return _COMMENT_OR_STRING.sub(lambda m: m[0] if m[0][0] == '"' else re.sub(r"[^\n]", " ", m[0]), verilog)


def only_macros(verilog: str) -> bool:
    return not _DIRECTIVE.sub("", without_comments(verilog)).strip()


def macros_used(verilog: str) -> list[str]:
    return _MACRO_USED.findall(verilog)


def packages_first(texts: tuple[str, ...]) -> list[int]:
    """An order of files, as indices, in which packages and files of macros come before their users.

    Otherwise the order is kept.
    """
    bare = [without_comments(text) for text in texts]
    homes = {name.lower(): index for index, text in enumerate(bare) for name in _DECLARED.findall(text)}
    macros: dict[str, int] = {}
    for index, text in enumerate(bare):
        for name in re.findall(r"`define\s+(\w+)", text) if only_macros(text) else ():
            macros.setdefault(name, index)
    order: dict[int, None] = {}

    def place(index: int, path: tuple[int, ...]) -> None:
        if index not in order and index not in path:
            for names in _USED.findall(bare[index]):
                place(homes.get("".join(names).lower(), index), (*path, index))
            for name in macros_used(bare[index]):
                place(macros.get(name, index), (*path, index))
            order[index] = None

    for index in range(len(texts)):
        place(index, ())
    return list(order)


@dataclass(frozen=True)
class Module:
    name: str
    has_ports: bool
    parameters: dict[str, str]
    """Defaults as they are written."""
    mentions: set[str]
    """The other words in its body, among which are the modules that it instantiates."""


def modules(text: str, suffix: str) -> list[Module]:
    """The modules of a Verilog file, or the entities of a VHDL one."""
    return _entities(text) if suffix.lower() in (".vhd", ".vhdl") else _verilog_modules(text)


def _verilog_modules(text: str) -> list[Module]:
    found = []
    for name, body in re.findall(
        r"\bmodule\s+(?:automatic\s+)?(\w+)(.*?)\bendmodule\b", without_comments(text), re.DOTALL
    ):
        outside_routines = re.sub(r"\b(function|task)\b.*?\bend\1\b", "", body, flags=re.DOTALL)
        declarations = _PARAMETERS.findall(body)
        parameters = {key: value for part in declarations for key, value in _defaults(r"(\w+)\s*=(?!=)", ",", part)}
        words = set(re.findall(r"\b(\w+)\s*(?:#|\b\w+\s*[(\[])", body)) - {name}
        found.append(Module(name, bool(re.search(r"\b(input|output)\b", outside_routines)), parameters, words))
    return found


def _entities(text: str) -> list[Module]:
    text = re.sub(r"--[^\n]*", "", text)
    found = []
    for name, header in re.findall(r"(?is)\bentity\s+(\w+)\s+is\b(.*?)\bend\b", text):
        generics = "".join(re.findall(r"(?is)\bgeneric\s*\((.*?)\)\s*;\s*(?:port\b|$)", header))
        bodies = re.findall(rf"(?is)\barchitecture\s+\w+\s+of\s+{name}\b(.*?)(?=\bentity\s+\w+\s+is\b|\Z)", text)
        words = set(re.findall(r"\w+", " ".join(bodies))) - {name}
        parameters = dict(_defaults(r"(\w+)\s*:[^:;]+:=", ";", generics))
        found.append(Module(name, bool(re.search(r"(?i)\bport\b", header)), parameters, words))
    return found


def _defaults(name_pattern: str, separator: str, text: str) -> list[tuple[str, str]]:
    pairs = re.findall(rf"{name_pattern}([^{separator}]*)", text)
    return [(name, " ".join(re.sub(r"('[sS]?\w) ", r"\1", value).split())) for name, value in pairs]
