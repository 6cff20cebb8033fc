"""Every built-in architecture: simulated against its model, and linted."""

import json
import os
import re
import subprocess

import pytest

from dse.config.study import built_in_architectures, load_study, select

pytestmark = pytest.mark.in_process

NAMES = [name for name, found in built_in_architectures().items() if not found.keys.hls]
"""test_hls.py has the others."""
ONE_OF_EACH_FAMILY = (
    "seq-blamka-reg",
    "dadda_multiplier",
    "aes128-x1",
    "blake256-x1",
    "keccak-f400-x1",
    "sha-256",
    "crc32",
)
"""Cross-checking all the others takes ten minutes more. DSE_TEST_SLOW=1 does that."""
SLOW_SIBLINGS = (
    r"aes128-(x[25]|ppl5)",
    r"blake256-(x[245]|ppl\d)",
    r"keccak-f1600-\w+[24]",
    r"(comb|seq)-blamka-(dadda|csa\d)",
    r"blamka-with-(?!basic-base16).+",
    r"groestl-256-table",
    r"(blake|groestl|jh)-256",
)
"""Each shares its template, or its bus and driver, with a design that is always simulated."""
PUBLISHED_CYCLES = {
    "blake2b-ref": 6,
    **{f"seq-blamka-{name}": 6 for name in ("default", "dadda", "csa3")},
    "seq-blamka-reg": 10,
    "seq-blamka-serial": 16,
    **{f"comb-blamka-{name}": 1 for name in ("default", "dadda", "csa3", "csa4")},
    **dict.fromkeys(("mac16", "crc32", "sort4", "chacha-quarter", "alu32"), 1),
}
ROUNDS = {"aes128": 10, "blake256": 14, "keccak-f400": 20, "keccak-f1600": 24}
CORE_AND_INTERFACE_CYCLES = {
    "sha-256": (66, 32),
    "blake-256": (30, 33),
    "groestl-256": (11, 32),
    "groestl-256-table": (11, 32),
    "jh-256": (42, 32),
    "keccak-256": (24, 68),
    "skein512-256": (20, 33),
}
ON_THE_WIDE_BUS = [name for name, found in built_in_architectures().items() if found.keys.top == "wide_bus"]
"""test_round2_cores.py simulates these."""


def case(name):
    is_slow = any(re.fullmatch(pattern, name) for pattern in SLOW_SIBLINGS)
    return pytest.param(name, marks=[pytest.mark.slow] if is_slow else [])


def verify(project, architecture, status=0):
    project.write("dse.yaml", json.dumps({"architectures": [architecture], "targets": ["osu018"]}))
    return project.dse("verify", "--jobs", 1, *([] if status else ["--json"]), status=status)


@pytest.mark.needs("iverilog", "verilator")
@pytest.mark.parametrize("name", [case(name) for name in NAMES if name not in ON_THE_WIDE_BUS])
def test_matches_its_model(project, name):
    cross_checked = name in ONE_OF_EACH_FAMILY or os.environ.get("DSE_TEST_SLOW")
    if not cross_checked:
        project.without_cross_check()
    row, *other_workloads = json.loads(verify(project, name).stdout)["rows"]
    assert row["verified"] == "rtl"
    assert row.get("cross_checked") in (("icarus", "verilator") if cross_checked else (None,))
    if name in PUBLISHED_CYCLES:
        assert row["cycles"] == PUBLISHED_CYCLES[name]
    if match := re.fullmatch(r"(.+)-(x|ppl)(\d)", name):
        rounds = ROUNDS[match[1]]
        passes = -(-rounds // int(match[3]))
        assert (row["cycles"], row["latency_cycles"]) == (passes, 1 + (passes if match[2] == "x" else rounds))
    if name in CORE_AND_INTERFACE_CYCLES:
        assert (row["core_cycles"], row["interface_cycles"]) == CORE_AND_INTERFACE_CYCLES[name]
        assert row["cycles"] == row["core_cycles"]
        (short,) = other_workloads
        assert (row["workload"], short["workload"], short["bits"], short["verified"]) == ("long", "short", 128, "rtl")
        output_transformation = short["cycles"] - row["cycles"]
        if name.startswith(("groestl", "skein", "jh")):  # JH pads with a block of its own
            assert output_transformation >= row["cycles"]
        else:
            assert output_transformation == 0


@pytest.mark.needs("verilator")
@pytest.mark.parametrize("name", NAMES)
def test_passes_lint(project, name):
    (design,) = select(None, [name], [], "lint").designs()
    for path, content in design.sources.files.items():
        project.write(path, content)
    argv = ["verilator", "--lint-only", "-Wall", "--top-module", design.top, *design.sources.units]
    lint = subprocess.run(argv, cwd=project.folder, capture_output=True, text=True, check=False)
    assert (lint.returncode, lint.stderr) == (0, "")


def test_multipliers_have_any_width(project):
    project.without_cross_check()
    architecture = {"name": "*_multiplier", "variables": {"width": 8}}
    rows = json.loads(verify(project, architecture).stdout)["rows"]
    assert [row["verified"] for row in rows] == ["rtl"] * 8


def test_the_bus_can_be_counted(project):
    architecture = {"name": "sha-256", "variables": {"count_interface": True}}
    row, short = json.loads(verify(project, architecture).stdout)["rows"]
    assert (short["cycles"], short["core_cycles"], short["interface_cycles"]) == (116, 66, 1 + 32 + 1 + 16)
    assert (row["cycles"], row["core_cycles"], row["interface_cycles"]) == (98, 66, 32)


@pytest.mark.parametrize(
    ("name", "variables", "message"),
    [
        ("aes128-x1", {"unroll": 11}, "unroll must be a whole number from 1 to 10, not 11"),
        ("aes128-x1", {"unroll": 1.5}, "unroll must be a whole number from 1 to 10, not 1.5"),
        ("aes128-x1", {"pipelined": "maybe"}, "pipelined must be true or false, not 'maybe'"),
        ("keccak-f400-x1", {"lane_bits": 12}, "lane_bits must be 1, 2, 4, 8, 16, 32 or 64, not 12"),
        ("default_multiplier", {"multiplier": "booth"}, "multiplier must be one of default, dadda, basic_base2"),
        ("default_multiplier", {"width": 0}, "width must be a whole number from 2 up, not 0"),
        ("basic_base16_multiplier", {"width": 6}, "needs a width that is a multiple of 4, not 6"),
        ("groestl-256", {"sbox": "rom"}, "sbox must be table or field, not 'rom'"),
        ("jh-256", {"steps": 36}, "jh_core needs steps: 42 and block_bits: 512"),
        ("sha-256", {"count_interface": 2}, "count_interface must be true or false, not 2"),
        ("sha-256", {"bus_bits": 64}, "start from its -wide version"),
        ("sha-256", {"overlap": True}, "start from its -wide version"),
        ("luffa-256", {"bus_bits": 24}, "bus_bits must be 16, 32 or 64, not 24"),
        ("luffa-256", {"overlap": "yes please"}, "overlap must be true or false, not 'yes please'"),
        ("luffa-256", {"final_steps": 8}, "luffa_core needs final_steps: 9"),
        ("hamsi-256", {"bus_bits": 64}, "bus_bits must not be more than the 32 bits of a block"),
    ],
)
def test_a_bad_variable_is_explained(project, name, variables, message):
    assert message in verify(project, {"name": name, "variables": variables}, status=2).stderr


@pytest.mark.parametrize(
    ("study", "published"),
    [
        ("multipliers", "rossetti2017_multipliers"),
        ("blake-unrolling", "sugier2016_blake"),
        ("round-architectures", "sugier2018_spartan7"),
        ("sha3-finalists", "huang2011_asic"),
        ("technology-scaling", "huang2011_asic"),
    ],
)
def test_a_study_has_the_published_designs(reference, study, published):
    lines = reference(f"published/{published}.csv").read_text().splitlines()[1:]
    designs = load_study(f"configs/{study}.yaml").variants
    assert {design.name for design in designs} == {line.split(",")[0].lower() for line in lines}


@pytest.mark.parametrize(
    ("study", "designs"),
    {
        "multipliers": 8,
        "blake-unrolling": 7,
        "round-architectures": 20,
        "sha3-finalists": 6,
        "groestl-sbox": 2,
        "technology-scaling": 6,
    }.items(),
)
def test_a_study_loads(study, designs):
    loaded = load_study(f"configs/{study}.yaml")
    assert (len(list(loaded.designs())), len(loaded.targets)) == (designs, 2)
