"""A register in front of a lookup table stays in front of it."""

import random

import pytest

pytestmark = [pytest.mark.needs("sta", "osu018"), pytest.mark.in_process]

WORDS = random.Random(1).sample(range(1 << 16), 32)
CASES = "".join(f"5'd{at}: y = 16'd{word}; " for at, word in enumerate(WORDS))
FILLS = "".join(f"words[{at}] = 16'd{word}; " for at, word in enumerate(WORDS))
ARRAY = ", ".join(f"16'd{word}" for word in WORDS)
STYLES = {
    "case.v": f"always @* case (at) {CASES} endcase",
    "memory.v": f"reg [15:0] words [0:31]; initial begin {FILLS} end always @* y = words[at];",
    "array.sv": f"localparam logic [15:0] WORDS [32] = '{{{ARRAY}}}; assign y = WORDS[at];",
}


def measure(project, name, body, targets):
    head = "module lookup (input clk, input [4:0] x, output reg [15:0] y); reg [4:0] at; always @(posedge clk) at <= x;"
    project.write(name, f"{head}\n{body}\nendmodule\n")
    design = f"{{name: lookup, sources: {name}, top: lookup, clock: clk}}"
    return project.sweep(f"architectures: [{design}]\ntargets: {targets}\nconstraints: {{frequency: 10 MHz}}\n")


@pytest.mark.parametrize("name", STYLES)
def test_the_address_is_registered_and_not_the_word(project, name):
    rows = measure(project, name, STYLES[name], "[osu018, ecp5]")
    assert [row["ffs"] for row in rows] == ["5", "5"]


@pytest.mark.parametrize(
    ("style", "hard_blocks", "ffs", "brams"), [("logic", "true", "5", "0"), ("block", "false", "0", "1")]
)
def test_an_attribute_overrules_the_target(project, style, hard_blocks, ffs, brams):
    body = f'(* rom_style = "{style}" *) {STYLES["memory.v"]}'
    (row,) = measure(project, "memory.v", body, f"[{{name: ecp5, hard_blocks: {hard_blocks}}}]")
    assert (row["ffs"], row["brams"]) == (ffs, brams)
