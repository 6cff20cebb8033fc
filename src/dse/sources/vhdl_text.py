"""Light reading of VHDL, for what is needed before GHDL can run."""

import re
from dataclasses import dataclass

from dse.sources.hierarchy import Instance, Module, Parameter
from dse.sources.source_text import Scan, Span, String

_COMMENT_OR_STRING = re.compile(r"""'"'|"(?P<string>(?:[^"\n]|"")*)"|(?P<comment>--[^\n]*|/\*.*?\*/)""", re.DOTALL)
_FLAGS = re.IGNORECASE | re.DOTALL
_PROVIDED = re.compile(r"\b(?:package|entity|context|configuration)\s+(\w+)\s+(?:is|of)\b", _FLAGS)
_LIBRARY_UNIT = re.compile(r"\b(\w+)\s*\.\s*(\w+)", _FLAGS)
_LIBRARY_CLAUSE = re.compile(r"\blibrary\s+([\w\s,]+);", _FLAGS)
_COMPLETED = re.compile(r"\b(?:package\s+body|architecture\s+\w+\s+of)\s+(\w+)\s+is\b", _FLAGS)
_CONFIGURED = re.compile(r"\bconfiguration\s+\w+\s+of\s+(\w+)", _FLAGS)
_USE = re.compile(r"\b(?:use|entity|context|configuration|new)\s+(\w+)\s*\.", _FLAGS)
_ATTRIBUTE = re.compile(r"\battribute\s+(\w+)\s+of\s+([\w\s,]+):\s*(\w+)\s+is\s+([^;]+);", _FLAGS)
_UNIT = re.compile(
    r"\b(?P<kind>entity|package\s+body|package|architecture|configuration)\s+(?P<name>\w+)"
    r"(?:\s+of\s+(?P<entity>\w+))?\s+is\b",
    _FLAGS,
)
_INSTANCE = re.compile(
    r"\b(\w+)\s*:\s*(?:component\s+|entity\s+)?(?:\w+\.)?(\w+)\s*(?:\(\s*\w+\s*\)\s*)?\b(?:generic|port)\s+map\b",
    _FLAGS,
)


@dataclass(frozen=True)
class DesignUnit:
    kind: str
    """`entity`, `architecture`, `package`, `package body` or `configuration`."""
    name: str
    """As it is written."""
    primary: str
    """In lower case, the name of the entity or package that it belongs to."""
    context: str
    """The file's text before its first unit."""
    text: str
    """Without comments, from after its heading up to the next unit's."""

    @property
    def title(self) -> str:
        if self.kind == "architecture":
            return f"architecture {self.name.lower()} of {self.primary}"
        return f"{self.kind} {self.primary}"


@dataclass(frozen=True)
class Attribute:
    """`attribute <name> of <target> : <kind> is <value>`. All but the value are in lower case."""

    name: str
    target: str
    kind: str
    value: str


def comments(text: str) -> list[Span]:
    return [Span(*match.span(), match[0]) for match in _COMMENT_OR_STRING.finditer(text) if match["comment"]]


def _without_comments(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda match: " " if match["comment"] else match[0], text)


def _code(text: str) -> str:
    """The text without its comments and strings."""
    return _COMMENT_OR_STRING.sub(" ", text)


def scan(text: str) -> Scan:
    matches = _COMMENT_OR_STRING.finditer(text)
    code = _code(text).lower()
    libraries = {"work", *_USE.findall(code), *re.findall(r"\w+", " ".join(_LIBRARY_CLAUSE.findall(code)))}
    library_units = [(library, name) for library, name in _LIBRARY_UNIT.findall(code) if library in libraries]
    completes = _COMPLETED.findall(code)
    return Scan(
        strings=tuple(String(*match.span("string"), match["string"]) for match in matches if match["string"]),
        provides=tuple(_PROVIDED.findall(code)),
        needs=(*(name for _, name in library_units), *completes, *_CONFIGURED.findall(code)),
        library_units=tuple(library_units),
        completes=tuple(completes),
        computes_file_names=bool(re.search(r"\bfile\b", code)),
    )


def design_units(text: str) -> list[DesignUnit]:
    text = _without_comments(text)
    headings = list(_UNIT.finditer(text))
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    units = []
    for heading, end in zip(headings, ends, strict=False):
        kind = " ".join(heading["kind"].lower().split())
        primary = heading["entity"] if kind == "architecture" and heading["entity"] else heading["name"]
        context = text[: headings[0].start()]
        units.append(DesignUnit(kind, heading["name"], primary.lower(), context, text[heading.end() : end]))
    return units


def attributes_by_entity(text: str) -> dict[str, list[Attribute]]:
    """The attributes that are specified in each entity and in its architectures."""
    found: dict[str, list[Attribute]] = {}
    for unit in design_units(text):
        if unit.kind in ("entity", "architecture"):
            attributes = found.setdefault(unit.primary, [])
            for name, targets, kind, value in _ATTRIBUTE.findall(unit.text):
                for target in re.findall(r"\w+", targets):
                    attributes.append(Attribute(name.lower(), target.lower(), kind.lower(), value.strip()))
    return found


def entities(texts: dict[str, str]) -> list[Module]:
    """The entities of these files, each with the instances in its architectures, wherever those are."""
    declarations = {}
    bodies: dict[str, str] = {}
    for file, text in texts.items():
        for unit in design_units(text):
            if unit.kind == "entity":
                declarations[unit.primary] = (unit, file)
            elif unit.kind == "architecture":
                bodies[unit.primary] = bodies.get(unit.primary, "") + _code(unit.text)
    spellings = {primary: unit.name for primary, (unit, _) in declarations.items()}
    found = []
    for unit, file in declarations.values():
        labelled = _INSTANCE.findall(bodies.get(unit.primary, ""))
        instances = tuple(Instance(spellings.get(entity.lower(), entity), label) for label, entity in labelled)
        generics = {name: Parameter(default) for name, default in _interface(unit.text, "generic").items()}
        found.append(Module(unit.name, file, tuple(_interface(unit.text, "port")), generics, instances))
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
