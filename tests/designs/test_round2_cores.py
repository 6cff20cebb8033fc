"""The cores on the bus whose width and overlap are variables."""

import json
import os

import pytest

from dse.config.study import select

EVERY = bool(os.environ.get("DSE_TEST_SLOW"))
"""With it, every core is simulated and cross-checked, which takes minutes."""
ALWAYS_SIMULATED = ("cubehash-256",)

CYCLES = {  # of a block, and of a whole message of 16 bytes
    "bmw-256": (2, 4),
    "cubehash-256": (16, 176),
    "echo-256": (26, 26),
    "fugue-256": (2, 6 * 2 + 37),
    "hamsi-256": (3, 7 * 3 + 6),
    "luffa-256": (9, 18),
    "shabal-256": (64, 256),
    "shavite-3-256": (37, 37),
    "sha-256-wide": (66, 66),
    "blake-256-wide": (30, 30),
    "groestl-256-wide": (11, 22),
    "jh-256-wide": (42, 84),
    "keccak-256-wide": (24, 24),
    "skein512-256-wide": (20, 40),
}


def verify(project, name, **variables):
    if not EVERY:
        project.without_cross_check()
    config = {"architectures": [{"name": name, "variables": variables}], "targets": ["osu018"]}
    project.write("dse.yaml", json.dumps(config))
    long, short = json.loads(project.dse("verify", "--jobs", 1, "--json").stdout)["rows"]
    assert (long["verified"], short["verified"]) == ("rtl", "rtl")
    assert bool(long.get("cross_checked")) == EVERY
    return long, short


@pytest.mark.in_process
@pytest.mark.parametrize(
    "name", [name if name in ALWAYS_SIMULATED else pytest.param(name, marks=pytest.mark.slow) for name in CYCLES]
)
def test_matches_its_model(project, name):
    long, short = verify(project, name)
    assert (long["cycles"], short["cycles"]) == CYCLES[name]


@pytest.mark.in_process
@pytest.mark.parametrize(
    ("name", "bus_bits", "overlap", "period"),
    [
        ("fugue-256", 32, True, 2),  # a block is one word
        ("luffa-256", 16, True, 16),  # the bus is slower than the core
        pytest.param("shabal-256", 64, True, 64, marks=pytest.mark.slow),  # the datapath works on a copy
    ],
)
def test_the_bus_adds_only_what_does_not_overlap(project, name, bus_bits, overlap, period):
    long, short = verify(project, name, bus_bits=bus_bits, overlap=overlap, count_interface=True)
    assert (long["core_cycles"], short["core_cycles"]) == CYCLES[name]
    assert long["cycles"] == long["core_cycles"] + long["interface_cycles"] == period
    assert short["cycles"] > short["core_cycles"] + 256 // bus_bits


def test_the_cycles_are_farahmands(reference):
    published = {}
    for table in ("hls", "testbed"):
        text = reference(f"published/farahmand2016_{table}.csv").read_text()
        header, *lines = (line.split(",") for line in text.split())
        published |= {line[0]: (float(line[header.index("bits")]), int(line[header.index("cycles")])) for line in lines}
    for design in select(None, [name for name in CYCLES if "wide" not in name], [], "cycles").designs():
        assert (design.bits, design.model.settings.parameters["steps"]) == published[design.name]
