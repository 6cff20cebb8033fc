"""The key `masking` as users write it, and models that drive masked designs on their plain values."""

import json

import pytest

from dse.init.shares import masking_lines
from dse.sources.circuit_summary import Port

pytestmark = pytest.mark.in_process

PICK = """
module top #(parameter W = 2, N = 3)
  (input clk, input [N*W:1] x, input [0:3] y, input [W-1:0] r, output reg [N*W-1:0] q);
  always @(posedge clk) q <= {~x[N*W -: W], x[N*W-W:1]};
endmodule
"""
SLOW = """
module top (input clk, rst, go, input [3:0] a0, a1, r_data, input r_valid,
  output r_ready, ready, done, output reg [3:0] c0, c1);
  reg [1:0] step;
  always @(posedge clk) begin
    step <= rst || !go ? 0 : step + 1;
    if (step == 0) c0 <= a0;
    if (r_ready && r_valid) {c0, c1} <= {c0 ^ r_data, a1 ^ r_data};  // a1 must still be the share that went with a0
  end
  assign r_ready = step == 1, ready = step == 3;
  reg finished;
  always @(posedge clk) finished <= ready;
  assign done = finished;
endmodule
"""
MODEL = """
def inverse(x, *, W): return x ^ (1 << W) - 1
def same(a): return a
def driver(bench, rng):
    seen = set()
    for _ in range(40):
        bench.step(x=1)
        outputs = bench.step()
        bench.expect(outputs["z"], 2, "z")
        seen.add(outputs["q"])
    assert len(seen) > 8
    return {"cycles": 2}
"""
SHARED = "secrets: {x: {port: x, shares: N}}, random: 'r[W-1:0]', outputs: {z: {port: q, shares: N}}"
INVERSE = "function: inverse, inputs: x, outputs: z, latency: 1"


def verify(project, masking, model=INVERSE, hdl=PICK, keys="parameters: {W: 2, N: 3},", status=0):
    project.without_cross_check()
    project.write("top.v", hdl)
    project.write("model.py", MODEL)
    design = f"name: top, sources: top.v, top: top, clock: clk, {keys} model: {{file: model.py, {model}}}"
    project.write("dse.yaml", f"architectures: [{{{design}, masking: {{{masking}}}}}]\ntargets: [osu018]\n")
    done = project.dse("verify", "--jobs", 1, "--json", status=status)
    return done.stderr if status == 2 else json.loads(done.stdout)["rows"]


def test_shares_and_randomness_follow_the_swept_values(project):
    rows = verify(project, SHARED, keys="parameters: {W: [1, 2], N: [2, 3]}, tie: [W, N],")
    assert [(row["verified"], row["random_bits"]) for row in rows] == [("rtl", 1), ("rtl", 2)]


def test_a_driver_gets_new_shares_each_time_and_slices_count_as_the_hdl_does(project):
    masking = "secrets: {x: ['x[2:1]', 'x[W+1 +: W]', 'x[{{ N*W }} -: 2]']}, random: [r, 'y[1:3]', 'y[0 +: 0]']"
    (row,) = verify(project, masking + ", outputs: {z: {port: q, shares: 3}}", "driver: driver")
    assert (row["verified"], row["random_bits"]) == ("rtl", 2 * 5)


def test_shares_in_the_wrong_layout_fail(project):
    (row,) = verify(project, SHARED.replace("shares: N}}, r", "shares: N, interleaved: true}}, r"), status=1)
    assert row["status"] == "verify-failed"


def test_a_waiting_word_keeps_its_shares_and_only_taken_randomness_counts(project):
    masking = "secrets: {a: [a0, a1]}, random: r_data, outputs: {c: [c0, c1]}"
    model = "function: same, inputs: a, outputs: c, start: go, ready: ready, done: done"
    (row,) = verify(project, masking, model, SLOW, keys="")
    assert (row["verified"], row["cycles"], row["random_bits"]) == ("rtl", 4, 4)


@pytest.mark.parametrize(
    ("masking", "status", "words"),
    [
        ("secrets: {s: [xx, y]}", 1, "'xx' is no data input. Did you mean 'x'?"),
        ("secrets: {s: [x, y]}", 1, "the shares of s differ in width: 6, 4 bits"),
        ("secrets: {s: ['x[1:0]', r]}", 1, "x[1:0] lies outside x[6:1]"),
        ("secrets: {s: ['y[1:0]', r]}", 1, "y[1:0] runs against the direction of y[0:3]"),
        ("secrets: {s: ['x[2:1]', r]}, random: 'x[2]'", 1, "x[2] is listed twice"),
        ("secrets: {s: {port: x, shares: 4}}", 1, "the 6 bits of x do not divide into 4 shares of s"),
        ("secrets: {y: {port: x, shares: 2}}", 1, "'y' is also a port that holds other bits"),
        ("secrets: {s: [clk, 'r[0]']}", 1, "'clk' is no data input"),
        ("secrets: {s: ['x[V:1]']}", 2, "'V' is undefined"),
        ("secrets: {s: ['x(2 downto 1)']}", 2, "is no port, and no slice"),
        ("secrets: {s: {port: x, shares: N - 3}}", 2, "must be from 1 to 64, but is 0"),
    ],
)
def test_a_bad_key_is_explained(project, masking, status, words):
    found = verify(project, masking, status=status)
    assert words in (found if status == 2 else found[0]["note"])


def suggested(inputs, outputs=(), parameters=()):
    ports = [Port(name, "input", 8) for name in inputs.split()] + [Port(name, "output", 8) for name in outputs]
    return [line.strip("# ") for line in masking_lines(ports, parameters)[1:]]


def test_init_suggests_the_key_where_ports_look_like_shares():
    assert suggested("a0 a1 b0 b1 r", ["c0", "c1"]) == [
        "secrets: {a: [a0, a1], b: [b0, b1]}",
        "random: [r]",
        "outputs: {c: [c0, c1]}",
    ]
    assert suggested("key_share0_i key_share1_i mode_i") == ["secrets: {key: [key_share0_i, key_share1_i]}"]
    assert suggested("X Zmul1", parameters=["SHARES"]) == ["secrets: {X: {port: X, shares: 2}}", "random: [Zmul1]"]
    assert suggested("pdi_data rdi_data")[0] == "secrets: {pdi_data: {port: pdi_data, shares: 2}}"
    assert not suggested("x0 x1 x2 x3", ["y0", "y1"])
    assert not suggested("pdi_data sdi_data", ["do_data"])
