"""The table that a sweep prints."""

from dataclasses import replace

import pytest

from dse.cli import rows
from dse.model.row import Row

SEARCHED = Row(
    design="fifo", target="ecp5", constraint="adaptive", status="met", verified="netlist", run_id="0123456789ab"
) | Row(fmax_mhz=123.4, slack_ns=0, area=652, area_unit="LUT", ffs=264, dsps=0, brams=0)
FULL = replace(SEARCHED, constraint="100 MHz", slack_ns=1.897, dsps=4, brams=2.5, power_mw=12.34, throughput_gbps=1.5)
FULL = replace(FULL, design="fifo(DEPTH=1024, WIDTH=32)", clock_fmax_mhz={"rd_clk": 87.65})


def test_only_the_columns_that_apply_are_shown(capsys):
    rows.print_results([SEARCHED])
    assert capsys.readouterr().out.splitlines()[1:] == [
        "ecp5",
        "design  constraint  status  verified    MHz  LUT  FFs  run ID",
        "fifo    adaptive    met     netlist   123.4  652  264  0123456789ab",
    ]


@pytest.mark.parametrize(("room", "tables"), [(72, 2), (80, 2), (100, 2), (140, 1), (200, 1)])
def test_every_figure_is_shown_whole_within_the_terminal(capsys, monkeypatch, room, tables):
    monkeypatch.setattr(rows, "_room", lambda: room)
    rows.print_results([FULL, replace(FULL, design="other", slack_ns=-0.25)])
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) <= room and out.count("design ") == tables
    assert {"123.4", "87.65", "1.897", "-0.2500", "264", "4", "2.500", "12.34", "0123456789ab"} <= set(out.split())
    assert "100 MHz" in out and "netlist" in out and "rd_clk MHz" in out
