"""Works out the key `masking` for one design: its slices and share counts may depend on the design's values."""

import re
from collections.abc import Mapping

from dse.config import schema
from dse.config.declared import Declared
from dse.config.document import KeyPath
from dse.model.design import Value
from dse.model.masking import Masking, Shared, Slice

_SLICE = re.compile(r"([A-Za-z_][\w$]*)\s*(?:\[([^:\[\]]+?)(?:([+-]?:)([^:\[\]]+))?\])?", re.ASCII)
_MOST_SHARES = 64


def masking_at(declared: Declared, values: Mapping[str, Value]) -> Masking | None:
    """The masking of the design that has these values. Raises InputError for a slice that cannot be worked out."""
    keys = declared.keys.masking
    if not keys:
        return None

    def shared(key: str, by_name: dict[str, schema.Shares]) -> dict[str, Shared]:
        return {name: _shared(declared, ("masking", key, name), each, values) for name, each in by_name.items()}

    random = (_slice(declared, ("masking", "random", at), text, values) for at, text in enumerate(keys.random))
    return Masking(
        secrets=shared("secrets", keys.secrets),
        random=tuple(filter(None, random)),
        outputs=shared("outputs", keys.outputs),
        random_valid=keys.random_valid,
        random_ready=keys.random_ready,
    )


def _shared(declared: Declared, key_path: KeyPath, keys: schema.Shares, values: Mapping[str, Value]) -> Shared:
    parts = declared.whole_number((*key_path, "shares"), keys.shares, values)
    if not 1 <= parts <= _MOST_SHARES:
        raise declared.error((*key_path, "shares"), f"must be from 1 to {_MOST_SHARES}, but is {parts}")
    slices = tuple(filter(None, (_slice(declared, key_path, text, values) for text in keys.port)))
    if not slices:
        raise declared.error(key_path, "no bit is left of its shares")
    return Shared(slices, parts, keys.interleaved)


def _slice(declared: Declared, key_path: KeyPath, text: str, values: Mapping[str, Value]) -> Slice | None:
    """The slice that a text such as `x[2*W-1 : W]` names, or None for one without bits, such as `r[0 +: 0]`."""
    found = _SLICE.fullmatch(text.strip().replace("{{", "(").replace("}}", ")"))
    if not found:
        raise declared.error(key_path, f'\'{text}\' is no port, and no slice such as "x[7:0]" or "x[W +: W]"')
    port, first, operator, second = found.groups()
    if not first:
        return Slice(port)
    left, right = (declared.whole_number(key_path, each, values) for each in (first, second or first))
    if operator not in ("+:", "-:"):
        return None if (left, right) == (-1, 0) else Slice(port, (left, right))
    if right < 0:
        raise declared.error(key_path, f"'{text}' has a width of {right}")
    end = left + right - 1 if operator == "+:" else left - right + 1
    return Slice(port, (max(left, end), min(left, end)), in_either_order=True) if right else None
