"""A table gives the same rows however it was saved, or a message that names the cause."""

import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dse.analysis.load import table
from dse.analysis.load.csv_reader import read_csv
from dse.analysis.load.table import load_table
from dse.errors import InputError
from dse.results.csv_text import to_csv

CLEAN = """\
design,target,status,area,area_unit,power_mw,cycles,period_ns,bits
small,lib,met,14130,GE,0.384,6,27.36,256
"big, fast",lib,met,52820,GE,2.104,1,105.5,256
"""


def saved_with(delimiter, decimal):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(
        [cell.replace(".", decimal) for cell in record] for record in csv.reader(io.StringIO(CLEAN))
    )
    return buffer.getvalue()


SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": saved_with(";", "."),
    "semicolons and decimal commas": saved_with(";", ","),
    "quoted decimal commas": saved_with(",", ","),
    "tabs": saved_with("\t", "."),
    "blank rows": "\n,,,\n" + CLEAN.replace("\n", "\n,,,,,,,,\n\n"),
    "title and separator hint": "sep=;\nDesign results\n" + saved_with(";", ","),
    "other letter case": CLEAN.replace("design,target,status,area", "DESIGN,Target,Status,AREA")
    .replace("met", "MET")
    .replace("GE", "ge"),
    "units in headings": CLEAN.replace("power_mw", "Power (mW)").replace("period_ns", " Period [ns] "),
    "the column's unit in a cell": CLEAN.replace("27.36", "27.36 ns"),
    "thousands separators": CLEAN.replace("14130", '"14,130"').replace("52820", "52\u202f820"),
    "empty last columns": CLEAN.replace("\n", ",,\n"),
    "an index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "all at once": "\ufeff" + saved_with(";", ",").replace("design", "Design").replace("\r\n", "\r\n;;;;;;;;\r\n"),
}


@pytest.mark.parametrize("how", SAVED)
def test_saved_by_a_spreadsheet(csv_file, how):
    rows = load_table(csv_file(SAVED[how])).rows
    assert rows == load_table(csv_file(CLEAN)).rows
    assert [(row.design, row.area, row.power_mw) for row in rows] == [
        ("small", 14130, 0.384),
        ("big, fast", 52820, 2.104),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("design;area\na;1,559\n", r"line 2, column area: '1,559' may mean 1.559 or 1559"),
        ("design;area\na;1.559\n", r"line 2, column area: '1.559' may mean 1.559 or 1559"),
        ('design,area\na,"1,559"\n', r"may mean 1.559 or 1559"),
        ("design;area\na;0,5\nb;0.5\n", r"line 2, column area: '0,5' has a decimal comma, but '0.5' .*line 3"),
        ("design,area\na,14,13\n", r"line 2: 3 cells, but the header has 2"),
        ("design,area,power_mw\na,14\n", r"line 2: 2 cells, but the header has 3"),
        ("design,area\na,14 kB\n", r"line 2, column area: cannot read '14 kB': the unit 'kB' is unknown"),
        ("design,power_mw\na,1.2 dBm\n", r"'1.2 dBm': the unit 'dBm' is unknown"),
        ("design,area\na,#DIV/0!\n", r"'#DIV/0!' is not a number"),
        ("design,area\na,1e999\n", r"inf is not a usable number"),
        ("design,area\na,-3\n", r"-3 is negative"),
        ("design,luts\na,2.5\n", r"not a whole number"),
        ("design,area,Area\na,1,2\n", r"line 1: the column 'area' appears twice"),
        ("design,area\na,1\n\na,2\n", r"line 4: 'a' repeats .*line 2"),
        ("design,target,area\na,lib,1\nTotal,,1\n", r"line 3: 'Total' has no target"),
        ("design,area\n,1\n", r"line 2: the design's name is empty"),
        ("design,status,area\na,mett,1\n", r"unknown status 'mett'. Did you mean 'met'"),
        ("design,aera\na,1\n", r"has no figures.*Did you mean 'area'"),
        ('design,area\n"a,1\nb,2\n', r"line 2: not valid CSV"),
        ("name,area\na,1\n", r"needs a column named 'design'"),
        ("", r"no header"),
        ("design,area\n", r"has no rows"),
        ("design,area\nGrøstl,1\n".encode("cp1252"), r"line 2: not UTF-8 text.*CSV UTF-8"),
        ("design,area\na,1\n".encode("utf-16"), r"line 1: not UTF-8 text"),
    ],
)
def test_refused_with_the_cause(csv_file, content, message):
    with pytest.raises(InputError, match=message) as error:
        load_table(csv_file(content))
    assert "table.csv" in str(error.value)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("design;area;period_ns\na;14.130;2,5\n", "'14.130' is read as 14130"),
        ("design,area,powr_mw\na,1,2\n", "not ranked: powr_mw. Did you mean 'power_mw'?"),
        ("design,area,power_mw\na,1,0\n", "0 is taken as unknown: a"),
        ("design,period_ns,power_mw\na,2,1\n", "taken to be at its own fmax"),
        ("design,period_ns,fmax_mhz\na,2,100\n", "one of them is wrong: a"),
    ],
)
def test_assumptions_are_said(csv_file, content, note):
    assert note in " ".join(load_table(csv_file(content)).notes)


def test_missing_figures_are_derived_and_energy_uses_the_clock_of_the_power(csv_file):
    [row] = load_table(
        csv_file("design,fmax_mhz,cycles,bits,area,power_mw,power_clock_mhz\na,200,8,64,1000,2,25\n")
    ).rows
    expected = {"period_ns": 5, "latency_ns": 40, "throughput_gbps": 1.6, "throughput_per_area": 1.6}
    expected |= {"energy_pj_per_bit": 10, "volume": 10_000}
    assert {name: row.number(name) for name in expected} == pytest.approx(expected)


def test_a_stated_throughput_wins_and_energy_follows_it(csv_file):
    text = "design,fmax_mhz,cycles,bits,throughput_gbps,power_mw,power_clock_mhz\ntwo streams,200,8,64,3.2,2,25\n"
    [row] = load_table(csv_file(text)).rows
    assert (row.throughput_gbps, row.energy_pj_per_bit) == pytest.approx((3.2, 5))


def test_a_folder_and_its_csv_agree(folder, study):
    path = folder(study(6)[0])
    from_json, from_csv = load_table(path).rows, load_table(path / "results.csv").rows
    for in_json, in_csv in zip(from_json, from_csv, strict=True):
        assert in_csv == replace(in_json, parameters={}, tools={}, inputs={})
    assert from_json[0].tools == {"yosys": "0.70"}


def test_a_negative_slack_of_any_kind_is_a_measurement(folder, row):
    path = folder([row("a", 100, 10, slack_ns=-1.5, hold_slack_ns=-0.02, pulse_width_slack_ns=-0.3)])
    for source in (path, path / "results.csv"):
        [read] = load_table(source).rows
        assert (read.slack_ns, read.hold_slack_ns, read.pulse_width_slack_ns) == (-1.5, -0.02, -0.3)


def test_rows_with_parameters_and_no_design_are_named_as_a_sweep_would(csv_file):
    rows = load_table(csv_file("param_N;param_mode;area\n1;fast;10\n2;fast;20\n", "fir.csv")).rows
    assert [(row.design, row.area) for row in rows] == [("fir(N=1, mode=fast)", 10), ("fir(N=2, mode=fast)", 20)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"format": 99, "rows": []}), r"has format 99, but this dse reads up to \d+. Upgrade dse"),
        ('{"format": 1,\n"rows": [', "line 2: not valid JSON"),
        ("[]", "not a results file"),
        (json.dumps({"format": 1, "rows": [3]}), "must be a list of objects"),
        (json.dumps({"format": 1, "rows": [{"design": "a", "area": "big"}]}), "row 1, column area: 'big'"),
    ],
)
def test_bad_json(csv_file, content, message):
    with pytest.raises(InputError, match=message):
        load_table(csv_file(content, "results.json").parent)


def test_missing_and_oversized_tables(tmp_path, csv_file, monkeypatch):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv: No such file"):
        load_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"holds no results\.json or results\.csv"):
        load_table(tmp_path)
    with pytest.raises(InputError, match="more than 20,000 rows"):
        load_table(csv_file("design,area\n" + "a,1\n" * 20_001))
    monkeypatch.setattr(table, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="is larger than"):
        load_table(csv_file(CLEAN))


names = st.text(st.sampled_from("ab=+-@'\",;|\n é<"), min_size=1).filter(lambda name: name == name.strip())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.fixed_dictionaries({"design": names, "area": st.floats(0, 1e12)}), max_size=5))
def test_what_we_write_reads_back(rows):
    assert list(read_csv(to_csv(rows, ["design", "area"]), "t", 10).rows.values()) == rows


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.integers(0, 10**8), min_size=1, max_size=4), st.integers(0, 4), st.booleans(), st.booleans())
def test_a_number_is_read_rightly_or_refused(thousandths, decimals, grouped, german):
    numbers = [round(value / 1000, decimals) for value in thousandths]
    cells = [f"{value:{',' * grouped}.{decimals}f}" for value in numbers]
    cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells] if german else cells
    try:
        rows = read_csv("design;area\n" + "".join(f"a;{cell}\n" for cell in cells), "t", 10).rows
    except InputError as error:
        assert "may mean" in str(error)
    else:
        assert [row["area"] for row in rows.values()] == numbers
