"""A CSV that is typed from papers: its units, its text, and its rows beside ours."""

import pytest

from dse.analysis.load.table import load_table
from dse.errors import InputError

PAPERS = """\
Design,Reference,Technology,Area (kGE),Throughput (Mbps),Power (uW),Style
AES,one2019,65 nm,2.4,57,18.5,serial
AES,two2021,65nm,12.5,1280,-,round
AES,three2022,28 nm,1.9,900,7*,serial
Ascon,"Smith et al., 2020",,7.1,5500,\u2013,round
* at 0.5 V
"""


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Area (kGE)", "14.13", {"area": 14130, "area_unit": "GE"}),
        ("Area [GEs]", "1.1 kGE", {"area": 1100, "area_unit": "GE"}),
        ("Area", "1200 LUTs", {"area": 1200, "area_unit": "LUT"}),
        ("Area (mm²)", "0.013", {"area": None, "area_um2": 13000}),
        ("kGE", "3", {"area": 3000}),
        ("Throughput (Mbps)", "1559", {"throughput_gbps": 1.559}),
        ("Throughput (Mb/s)", "500", {"throughput_gbps": 0.5}),
        ("Throughput (MB/s)", "500", {"throughput_gbps": 4}),
        ("Throughput (GB/s)", "1", {"throughput_gbps": 8}),
        ("TP [kbit/s]", "12.5", {"throughput_gbps": 1.25e-5}),
        ("THROUGHPUT (GBPS)", "2", {"throughput_gbps": 2}),
        ("throughput_mbps", "20", {"throughput_gbps": 0.02}),
        ("Throughput", "3 Gbps", {"throughput_gbps": 3}),
        ("Throughput @ 100 kHz (kbps)", "200", {"throughput_gbps": None}),
        ("Throughput/Area (Mbps/kGE)", "250", {"throughput_per_area": 0.25, "area_unit": "GE"}),
        ("Power (µW)", "384†", {"power_mw": 0.384}),
        ("Power ($\\mu$W)*", "384", {"power_mw": 0.384}),
        ("power_mw", "1.2 W", {"power_mw": 1200}),
        ("Power (uW/MHz)", "12", {"power_mw": 0.012, "power_clock_mhz": 1}),
        ("Power (uW) @ 100 kHz", "5", {"power_mw": 0.005, "power_clock_mhz": 0.1}),
        ("Max. freq. (GHz)", "1.25", {"fmax_mhz": 1250}),
        ("Latency (µs)", "2", {"latency_ns": 2000}),
        ("Latency (cycles)", "226", {"latency_ns": None, "latency_cycles": 226}),
        ("Energy (nJ/byte)", "0.08", {"energy_pj_per_bit": 10}),
        ("Efficiency (Gbps/W)", "7", {"throughput_per_area": None, "Efficiency (Gbps/W)": "7"}),
        ("Area (kGE)", "\u2014", {"area": None}),
    ],
)
def test_a_unit_is_converted(csv_file, heading, cell, expected):
    [row] = load_table(csv_file(f"Design,FFs,{heading}\na,1,{cell}\n")).rows
    assert {name: row.cell(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("heading", "cell", "message"),
    [
        ("Throughput (MBps)", "1", "line 1, column Throughput .MBps.: 'MBps' may mean bits or bytes"),
        ("Throughput (GBps)", "1", "may mean bits or bytes"),
        ("Throughput (KB/s)", "1", "1000 bytes or 1024"),
        ("Throughput (ops/s)", "1", "the unit 'ops/s' is unknown"),
        ("Energy (nJ)", "1", "takes fJ/bit"),
        ("Power", "3", "line 2, column Power: .*no unit is given"),
        ("Area (kGE)", "3k", "the unit 'k' is unknown"),
        ("Area (kGE)", '"1,559"', "may mean 1.559 or 1559"),
        ("Area (kGE)", "10²", "is not a number"),
        ("Area (kGE)", "<5", "is not a number"),
        ("Area (kGE)", "3-4", "is not a number"),
        ("Area (kGE),area_unit", "3,LUT", "area is in kGE, but area_unit is LUT"),
    ],
)
def test_a_unit_is_never_guessed(csv_file, heading, cell, message):
    with pytest.raises(InputError, match=message):
        load_table(csv_file(f"Design,{heading}\na,{cell}\n"))


def test_units_on_a_line_of_their_own_with_decimal_commas(csv_file):
    [row] = load_table(csv_file("Work;Tech.;Area;Area\n;(nm);(kGE);(um2)\nours;65;2,5;3.600\n")).rows
    assert (row.design, row.target, row.area, row.area_um2) == ("ours", "65 nm", 2500, 3600)


def test_a_second_area_in_another_unit_stays_text(csv_file):
    rows = load_table(csv_file("Design,Area (LUT),Area (slices),TP/A (Mbps/slice)\na,40,10,2\nb,,12,3\n")).rows
    assert [(row.area, row.area_unit, row.throughput_per_area) for row in rows] == [(40, "LUT", None), (12, "slice", 3)]
    assert rows[0].texts == {"Area (slices)": "10", "TP/A (Mbps/slice)": "2"}


def test_text_citations_and_footnotes_are_kept(csv_file):
    table = load_table(csv_file(PAPERS))
    assert [(row.design, row.target, row.cell("Style")) for row in table.rows] == [
        ("AES [one2019]", "65 nm", "serial"),
        ("AES [two2021]", "65 nm", "round"),
        ("AES [three2022]", "28 nm", "serial"),
        ("Ascon", "technology not stated", "round"),
    ]
    assert table.rows[2].note == "Power (uW): at 0.5 V"
    assert [row.energy_pj_per_bit for row in table.rows] == [None] * 4
    assert "No clock is given for the power" in " ".join(table.notes)


def test_no_pick_is_made_across_technologies(ask, run, csv_file, tmp_path):
    overview, alike = ask(csv_file(PAPERS))["targets"]
    assert (overview["recommendation"]["design"], overview["rankings"], len(overview["quoted"])) == (None, {}, 4)
    assert (alike["target"], alike["recommendation"]["design"]) == ("65 nm", "AES [two2021]")
    [unstated] = ask(csv_file("Design,Reference,Area (GE)\na,x,1\nb,y,2\n", "unstated.csv"))["targets"]
    assert unstated["recommendation"]["design"] is None
    assert run("report", csv_file(PAPERS), "--format", "tex", "--out", tmp_path / "out").exit_code == 0
    assert "AES~\\cite{three2022} & 28 nm" in (tmp_path / "out/tables/prior-work-figures.tex").read_text()


def test_quoted_rows_stand_beside_ours_and_do_not_compete(ask, folder, row, csv_file):
    ours = [row("big", 90_000, 10, 5, run_id="1"), row("fpga", 500, 10, target="ice40", area_unit="LUT", run_id="2")]
    sources = (folder(ours), csv_file(PAPERS))
    asic, fpga, _ = ask(*sources)["targets"]
    assert (asic["recommendation"]["design"], len(asic["quoted"]), fpga["quoted"]) == ("big", 4, {})
    assert [place["design"] for place in asic["rankings"]["area"]] == ["big"]
    assert asic["qualifiers"]["Ascon"][0]["kind"] == "quoted"
    assert ask(*sources, "--target", "asic")["targets"] == [asic]


def test_one_name_with_different_parameters_is_several_designs(csv_file):
    rows = load_table(csv_file("design,param_N,area\nfir,4,10\nfir,8,20\niir,4,30\n")).rows
    assert [row.design for row in rows] == ["fir(N=4)", "fir(N=8)", "iir"]
    with pytest.raises(InputError, match=r"line 4: 'fir\(N=4\)' repeats .*line 2"):
        load_table(csv_file("design,param_N,area\nfir,4,10\nfir,8,20\nfir,4,30\n"))
