"""Light reading of VHDL, for what is needed before GHDL can run."""

import re

from dse.sources.hierarchy import Instance, Module, Parameter
from dse.sources.source_text import Scan, Span, String

_COMMENT_OR_STRING = re.compile(r"""'"'|"(?P<string>(?:[^"\n]|"")*)"|(?P<comment>--[^\n]*|/\*.*?\*/)""", re.DOTALL)
_FLAGS = re.IGNORECASE | re.DOTALL
_PROVIDED = re.compile(r"\b(?:package|entity|context|configuration)\s+(\w+)\s+(?:is|of)\b", _FLAGS)
_NEEDED = re.compile(
    r"\bwork\.(\w+)|\b(?:use|entity|context|configuration|new)\s+\w+\.(\w+)"
    r"|\bpackage\s+body\s+(\w+)|\b(?:architecture|configuration)\s+\w+\s+of\s+(\w+)",
    _FLAGS,
)
_UNIT = re.compile(
    r"\b(?P<kind>entity|package\s+body|package|architecture|configuration)\s+(?P<name>\w+)"
    r"(?:\s+of\s+(?P<entity>\w+))?\s+is\b",
    _FLAGS,
)
_INSTANCE = re.compile(
    r"\b(\w+)\s*:\s*(?:component\s+|entity\s+)?(?:\w+\.)?(\w+)\s*(?:\(\s*\w+\s*\)\s*)?\b(?:generic|port)\s+map\b",
    _FLAGS,
)


def comments(text: str) -> list[Span]:
    return [Span(*match.span(), match[0]) for match in _COMMENT_OR_STRING.finditer(text) if match["comment"]]


def _without_comments(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda match: " " if match["comment"] else match[0], text)


def _code(text: str) -> str:
    """The text without its comments and strings."""
    return _COMMENT_OR_STRING.sub(" ", text)


def scan(text: str) -> Scan:
    matches = _COMMENT_OR_STRING.finditer(text)
    code = _code(text)
    return Scan(
        strings=tuple(String(*match.span("string"), match["string"]) for match in matches if match["string"]),
        provides=tuple(name.lower() for name in _PROVIDED.findall(code)),
        needs=tuple("".join(groups).lower() for groups in _NEEDED.findall(code)),
        computes_file_names=bool(re.search(r"\bfile\b", code, _FLAGS)),
    )


def _units(text: str) -> list[tuple[re.Match[str], str]]:
    """The heading of each design unit, with the text up to the next."""
    headings = list(_UNIT.finditer(text))
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    return [(heading, text[heading.end() : end]) for heading, end in zip(headings, ends, strict=False)]


def entities(texts: dict[str, str]) -> list[Module]:
    """The entities of these files, each with the instances in its architectures, wherever those are."""
    declarations = {}
    bodies: dict[str, str] = {}
    for file, text in texts.items():
        for heading, body in _units(_without_comments(text)):
            if heading["kind"].lower() == "entity":
                declarations[heading["name"].lower()] = (heading["name"], file, body)
            elif heading["kind"].lower() == "architecture" and heading["entity"]:
                entity = heading["entity"].lower()
                bodies[entity] = bodies.get(entity, "") + _code(body)
    found = []
    for key, (name, file, header) in declarations.items():
        instances = []
        for label, entity in _INSTANCE.findall(bodies.get(key, "")):
            spelling = declarations[entity.lower()][0] if entity.lower() in declarations else entity
            instances.append(Instance(spelling, label))
        generics = {generic: Parameter(default) for generic, default in _interface(header, "generic").items()}
        found.append(Module(name, file, tuple(_interface(header, "port")), generics, tuple(instances)))
    return found


def _interface(header: str, keyword: str) -> dict[str, str]:
    """The names in an entity's `generic` or `port` clause, with their defaults."""
    clause = re.search(rf"\b{keyword}\s*\((.*?)\)\s*;\s*(?:port|begin|end|attribute)\b", header, _FLAGS)
    defaults = {}
    for declaration in clause[1].split(";") if clause else ():
        names, _, rest = declaration.partition(":")
        default = " ".join(rest.partition(":=")[2].split())
        for name in re.findall(r"(\w+)\s*(?:,|$)", names.strip()):
            defaults[name] = default
    return defaults
