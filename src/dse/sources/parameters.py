"""Parameter values that Verilog would change without a word: text where a number belongs, or too many bits."""

import re
from collections.abc import Mapping
from functools import lru_cache

from dse.errors import suggestion
from dse.model.design import Sources, Value
from dse.sources import literals
from dse.sources.scanning import modules, without_comments


@lru_cache(maxsize=256)
def _declared_in(content: bytes, top: str) -> dict[str, str]:
    found = modules(content.decode("latin-1"), ".v") if top.encode() in content else []
    return next((module.parameters for module in found if module.name == top), {})


def declared(sources: Sources, top: str) -> dict[str, str]:
    """The defaults of a Verilog top as they are written. Those that a macro or an include declares are missed."""
    return next(filter(None, (_declared_in(sources.files[unit], top) for unit in sources.units)), {})


def wrong_kind(name: str, value: Value, sources: Sources, top: str) -> str | None:
    """To Verilog the text "8" is the number 56, and true never equals "TRUE"."""
    default = declared(sources, top).get(name)
    if default is None:
        return None
    if not literals.is_text(value):
        if literals.QUOTED.fullmatch(default):
            return f"{name} holds text, such as {default}: put the value in quotes"
        return None
    if literals.QUOTED.fullmatch(str(value)) or '"' in default:
        return None
    texts = [without_comments(content.decode("latin-1")) for content in sources.files.values()]
    stands_for_text = [rf'\b{word}\b\s*=?\s*"' for word in re.findall(r"[A-Za-z_]\w*", default)]
    if any(re.search("|".join([rf"\bstring\s+{name}\b", *stands_for_text]), text) for text in texts):
        return None
    constants = [
        f"{package}::{value}"
        for text in texts
        for package, body in re.findall(r"(?s)\bpackage\s+(\w+)\s*;(.*?)\bendpackage\b", text)
        if re.search(rf"[{{,\s]{re.escape(str(value))}\s*[=,}}]", body) and literals.IDENTIFIER.fullmatch(str(value))
    ]
    advice = f"Write {constants[0]}" if constants else "Write a number, or a constant such as pkg::Name"
    return f"'{value}' would be read as text, but the default of {name} is {default}. {advice}"


def cut_short(values: Mapping[str, Value], bound: Mapping[str, str]) -> str | None:
    """`bound` holds the bits that each parameter ended up with, as Yosys writes them."""
    for name, value in values.items():
        bits, number = bound.get(name, ""), literals.number(value)
        if number is None or not re.fullmatch("[01]+", bits):
            continue
        if number not in (int(bits, 2), int(bits, 2) - (int(bits[0]) << len(bits))):
            return does_not_hold(name, value)
    return None


def does_not_hold(name: str, value: Value) -> str:
    return f"the parameter {name} is too narrow for the value {value}"


def unknown(values: Mapping[str, Value], sources: Sources, top: str) -> str | None:
    known = declared(sources, top)
    name = next((name for name in values if name not in known), None)
    return name and f"{top} has no parameter '{name}' that can be set. {suggestion(name, known)}"
