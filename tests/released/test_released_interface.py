"""What commit 3afd67e offered keeps working. It wrote the two JSON files here, and `results/` from `study/`."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import pytest
from released.interface import describe

import dse
from dse.flows.registry import installed_flows
from dse.model.columns import COLUMNS
from dse.results.record import read_record

HERE = Path(__file__).parent
STORED = json.loads((HERE / "results/results.json").read_text())
JSON_KEYS = json.loads((HERE / "json_keys.json").read_text())
FLOW_KEYS = {
    # a target's options, and a strategy's settings
    "yosys-sta": ("liberty dont_use remedy repair library", "synth adder retime abc sizing lean"),
    "nextpnr": ("family device package speed hard_blocks clock_pin", "before synth nextpnr"),
    "orfs": ("platform corner threads variables", "variables"),
    "vivado": ("part hard_blocks threads clock_buffer", "synth opt place phys_opt route post_route"),
}

pytestmark = pytest.mark.in_process
asic = pytest.mark.needs("sta", "osu018")


@pytest.fixture
def project(project):
    for name in ("results", "study"):
        shutil.copytree(HERE / name, project.folder / name)
    return project


def known(row):
    return {name: value for name, value in row.items() if value is not None}


def key_paths(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}/{key}"
            yield from key_paths(inner, f"{path}/{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from key_paths(inner, path)


def test_every_command_flag_key_function_and_name_remains():
    today = describe()
    for kind, released in json.loads((HERE / "interface.json").read_text()).items():
        assert set(released) - set(today[kind]) == set(), kind


@pytest.mark.parametrize("name", FLOW_KEYS)
def test_every_key_of_a_flow_remains(name):
    options, settings = FLOW_KEYS[name]
    flow = installed_flows()[name]
    assert set(options.split()) <= flow.options_type.model_fields.keys()
    assert set(settings.split()) <= flow.settings_type.model_fields.keys()


def test_every_column_keeps_its_place():
    with (HERE / "results/results.csv").open() as file:
        released = [name for name in next(csv.reader(file)) if not name.startswith("param_")]
    assert list(COLUMNS)[: len(released)] == released


@asic
@pytest.mark.parametrize("command", JSON_KEYS)
def test_every_key_of_the_json_output_remains(project, command):
    printed = json.loads(project.dse(*shlex.split(command), "--json").stdout)
    assert set(JSON_KEYS[command]) - set(key_paths(printed)) == set()


def test_the_stored_folder_opens_whole():
    record = read_record(HERE / "results")
    for section in ("rows", "trials", "superseded"):
        assert STORED[section]
        for stored, row in zip(STORED[section], getattr(record, section), strict=True):
            assert known(stored).items() <= row.to_json().items()
    for source in (HERE / "results", HERE / "results/results.csv"):
        frame = dse.load_results(source)
        for column in ("run_id", "area", "fmax_mhz", "param_WIDTH"):
            assert list(frame[column]) == [row[column] for row in STORED["rows"]]
    assert len(dse.load_trials(HERE / "results")) == len(STORED["trials"])


def test_the_stored_rows_at_a_fixed_asic_clock_are_known_to_be_relaxed():
    for source in (HERE / "results", HERE / "results/results.csv"):
        assert list(dse.load_results(source).relaxed_for_mhz.fillna(0)) == [100, 0, 0, 100, 0, 0]


def test_the_stored_folder_reports_and_compares(project):
    project.dse("report", "results", "--format", "html")
    assert "sum(WIDTH=8)" in (project.folder / "results/report.html").read_text()
    assert "No regression" in project.dse("compare", "results", "results/results.csv").stdout


@asic
def test_a_sweep_into_the_stored_folder_loses_nothing(project):
    project.dse("sweep", "study/dse.yaml", "--design", "sum(WIDTH=4)", "--target", "osu018", "--out", "results")
    record = read_record(project.folder / "results")
    assert [row.key[:3] for row in record.rows] == [
        (row["design"], row["target"], row["constraint"]) for row in STORED["rows"]
    ]
    assert [row.run_id for row in record.superseded] == [row["run_id"] for row in STORED["superseded"]]
    for stored, row in zip(STORED["rows"], record.rows, strict=True):
        if (row.design, row.target) != ("sum(WIDTH=4)", "osu018"):
            assert known(stored).items() <= row.to_json().items()


@asic
@pytest.mark.parametrize("row", [STORED["rows"][0], STORED["superseded"][2]], ids=["osu018", "superseded on ecp5"])
def test_a_stored_row_replays(project, row):
    replayed = json.loads(project.dse("replay", row["run_id"], "--json").stdout)
    assert replayed["same"]
    assert replayed["replayed"]["run_id"] == row["run_id"]


@asic
def test_a_stored_row_with_timing_repair_replays_and_names_dse_as_what_has_changed(project):
    row = STORED["rows"][1]
    replayed = project.dse("replay", row["run_id"], status=1)
    assert "dse has been corrected since" in replayed.stdout + replayed.stderr
    assert "fmax_mhz" in replayed.stdout
