"""Suggests the key `masking` for a design whose ports look like shares."""

import re
from collections import defaultdict
from collections.abc import Iterable

from dse.sources.circuit_summary import Port

_NUMBERED = re.compile(r"(?P<name>[a-z]\w*?)_?(?P<word>share|sh|(?<=_)s)?_?(?P<share>\d)(?P<end>_(?:i|in|o|out))?")
_RANDOM = re.compile(r"(?:^|_)(?:rand(?:om(?:ness)?)?|rnd|fresh|rdi_data)(?:\d|_|$)")
_MAYBE_RANDOM = re.compile(r"(?:[rz]|masks?)_?\d*(?:_i|_in)?|[bz](?:mul|inv)\w*")
_PACKED = re.compile(r"(?:^|_)(?:shares|shared|masked)(?:_|$)|^[ps]di_data$|^do_data$")
_SHARE_COUNT = re.compile(r"(?:n|num|pdi)?_?shares", re.IGNORECASE)


def masking_lines(ports: Iterable[Port], parameters: Iterable[str]) -> list[str]:
    """The lines of a config that suggest the key, as comments. Plain numbered ports count only beside randomness."""
    ports = list(ports)
    inputs = [port for port in ports if port.direction == "input"]
    random = [p.name for p in inputs if _RANDOM.search(p.name.lower()) or _MAYBE_RANDOM.fullmatch(p.name.lower())]
    counts_shares = any(map(_SHARE_COUNT.fullmatch, parameters))
    data = [port for port in inputs if port.name not in random]
    secrets = _shared_values(data, bool(random), counts_shares)
    if not secrets:
        return []
    outputs = _shared_values([port for port in ports if port.direction == "output"], True, counts_shares)
    lines = [
        "masking:  # these ports look like shares. Check them and their number, and remove each # to keep them apart"
    ]
    lines.append(f"  secrets: {_mapping(secrets)}")
    lines += [f"  random: [{', '.join(random)}]"] if random else []
    outputs = {f"{name}_out" if name in secrets else name: shares for name, shares in outputs.items()}
    lines += [f"  outputs: {_mapping(outputs)}"] if outputs else []
    return [f"    # {line}" for line in lines]


def _shared_values(ports: list[Port], is_masked: bool, counts_shares: bool) -> dict[str, str]:
    """Each value's shares as a config gives them. `counts_shares` says that a parameter is named like SHARES."""
    groups: dict[tuple[str, int], list[str]] = defaultdict(list)
    for port in ports:
        found = _NUMBERED.fullmatch(port.name.lower())
        if found and (is_masked or found["word"] in ("share", "sh")):
            groups[found["name"], port.width].append(port.name)
    values = {name: f"[{', '.join(sorted(shares))}]" for (name, _), shares in groups.items() if len(shares) > 1}
    packed = [port for port in ports if port.width > 1 and _PACKED.search(port.name.lower())]
    if not is_masked:
        packed = [port for port in packed if "share" in port.name.lower()]
    if counts_shares and not values and not packed:
        packed = [port for port in ports if port.width > 1]
    return values | {port.name: f"{{port: {port.name}, shares: 2}}" for port in packed}


def _mapping(values: dict[str, str]) -> str:
    return "{" + ", ".join(f"{name}: {shares}" for name, shares in values.items()) + "}"
