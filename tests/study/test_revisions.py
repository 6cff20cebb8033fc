"""`dse compare --git` on real repositories, with a counter on an iCE40."""

import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from dse.errors import DseError
from dse.study.revisions.checkouts import WORKING_TREE, Repository

pytestmark = [pytest.mark.needs("git"), pytest.mark.in_process]

CONFIG = "architectures: [{name: top, sources: %s, top: top, clock: clk}]\ntargets: [ice40]\n"
CONFIG += "constraints: {frequency: 10 MHz}\n"
FAST = "module top(input clk, input [3:0] d, output reg [3:0] q); always @(posedge clk) q <= q + d; endmodule\n"
SLOW = FAST.replace("q + d", "q * d * q + d")


@pytest.fixture
def repo(project):
    project.folder /= "repo"
    project.write("dse.yaml", CONFIG % "rtl/top.v")
    project.write("rtl/top.v", FAST)
    git(project, "init", "-q")
    commit(project, "good")
    return project


def git(project, *words, check=True):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *map(str, words)]
    return subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=check).stdout


def commit(project, tag):
    git(project, "add", "-A")
    git(project, "commit", "-q", "--allow-empty", "-m", tag)
    git(project, "tag", tag)


def everything(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def compared(project, *words, status=0):
    return json.loads(project.dse("compare", "--git", *words, "--json", status=status).stdout)


def test_the_working_tree_is_measured_and_nothing_in_the_repository_changes(repo):
    repo.write("notes.txt", "staged")
    git(repo, "add", "notes.txt")
    repo.write("rtl/top.v", SLOW)
    before = everything(repo.folder)
    found = compared(repo, "HEAD", status=1)
    assert everything(repo.folder) == before
    assert found["new"] == "the working tree" and found["old"].startswith("HEAD (")
    assert {"fmax_mhz", "area"} <= {each["metric"] for each in found["changes"] if each["verdict"] == "regression"}

    commit(repo, "slow")
    again = repo.dse("compare", "--git", "slow", "good")
    assert "\n0 new tool runs" in again.stderr and "Improvements" in again.stdout


def test_a_config_and_sources_that_moved_are_followed(repo):
    (repo.folder / "bench").mkdir()
    git(repo, "mv", "dse.yaml", "bench/study.yaml")
    git(repo, "mv", "rtl", "bench/rtl")
    commit(repo, "moved")
    for config, revisions in (("bench/study.yaml", ["good"]), ("dse.yaml", ["good", "moved"])):
        found = compared(repo, *revisions, "--config", config)
        assert (found["rows_compared"], found["changes"]) == (1, [])
        assert any("the config is" in note for note in found["notes"])


@pytest.mark.parametrize("where", ["new.yaml", "../outside.yaml"])
@pytest.mark.parametrize("absolute", [False, True])
def test_a_config_that_no_revision_has_measures_each_revisions_own_sources(repo, where, absolute):
    repo.write("rtl/top.v", SLOW)
    source = repo.folder / "rtl/top.v" if absolute else "rtl/top.v" if where == "new.yaml" else "repo/rtl/top.v"
    repo.write(where, CONFIG % source)
    assert compared(repo, "good", "--config", where, status=1)["regressions"]


def test_a_borrowed_config_finds_sources_under_their_earlier_names(repo):
    git(repo, "mv", "rtl/top.v", "core.v")
    repo.write("new.yaml", CONFIG % "core.v")
    assert compared(repo, "good", "--config", "new.yaml")["rows_compared"] == 1


def test_a_revision_that_cannot_be_measured_is_skipped(repo):
    repo.write("rtl/top.v", "module top(")
    assert compared(repo, "good", status=125)["rows_compared"] == 0
    (repo.folder / "rtl/top.v").unlink()
    commit(repo, "gone")
    message = repo.dse("compare", "--git", "good", "gone", status=125).stderr
    assert "Cannot measure gone" in message and "rtl/top.v" in message and "dse-revision" not in message


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--git", "nonsense"], "no commit 'nonsense'"),
        (["--git", "good", "--config", "none.yaml"], "none.yaml: no such file"),
        (["good"], "Missing argument 'NEW'"),
        (["a", "b", "--settle"], "--settle needs --git"),
        (["--git", "good", "--summary", "rtl/top.v"], "would be lost"),
    ],
)
def test_bad_usage_is_refused(repo, words, message):
    assert message in repo.dse("compare", *words, status=2).stderr


def test_git_bisect_finds_the_commit_past_a_broken_one_and_before_the_config(repo):
    git(repo, "rm", "-q", "dse.yaml")
    commit(repo, "start")
    for tag, text in (("same", FAST + "// reworded\n"), ("broken", "module"), ("mended", FAST), ("slow", SLOW)):
        repo.write("rtl/top.v", text)
        commit(repo, tag)
    repo.write("dse.yaml", CONFIG % "rtl/top.v")
    commit(repo, "last")
    git(repo, "bisect", "start", "last", "start")
    shown = git(repo, "bisect", "run", sys.executable, "-m", "dse", "compare", "--git", "start")
    assert f"{git(repo, 'rev-parse', 'slow').strip()} is the first bad commit" in shown


def test_a_copy_has_its_submodules_and_libraries_but_no_untracked_source(repo, tmp_path):
    repo.write("ip/core.v", "old")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "old"]):
        git(repo, "-C", "ip", *words)
    commit(repo, "with-ip")
    repo.write("ip/core.v", "new")
    git(repo, "-C", "ip", "commit", "-qam", "new")
    for name in ("rtl/untracked.v", "pdk/cells.lib", "../beside/cells.lib"):
        repo.write(name, name)
    repository = Repository(repo.folder / "dse.yaml")
    copy = repository.check_out(repository.revision("with-ip"), WORKING_TREE, tmp_path / "copy").config.parent
    assert (copy / "ip/core.v").read_text() == "old" and not (copy / "rtl/untracked.v").exists()
    assert (copy / "pdk/cells.lib").is_file() and (copy / "../beside/cells.lib").is_file()


def test_nothing_is_written_through_a_link_of_a_revision(repo, tmp_path):
    precious = repo.write("../mine/dse.yaml", "mine")
    Path(repo.folder, "bench").symlink_to(precious.parent)
    commit(repo, "linked")
    (repo.folder / "bench").unlink()
    repository = Repository(repo.write("bench/dse.yaml", "borrowed"))
    with pytest.raises(DseError, match="is a link"):
        repository.check_out(repository.revision("linked"), WORKING_TREE, tmp_path / "copy")
    assert precious.read_text() == "mine"


def test_the_documented_workflow_writes_its_comment_and_keeps_the_status(repo, tmp_path):
    guide = (Path(__file__).parents[2] / "docs/guides/guard.md").read_text()
    steps = msgspec.yaml.decode(guide.partition("```yaml")[2].partition("```")[0])["jobs"]["compare"]["steps"]
    (script,) = [step["run"] for step in steps if step.get("id") == "compare"]
    repo.write("rtl/top.v", SLOW)
    commit(repo, "slow")
    files = {name: tmp_path / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    env = os.environ | files | {"RUNNER_TEMP": tmp_path, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-e", "-c", script], cwd=repo.folder, env=env, check=True, capture_output=True)
    assert files["GITHUB_OUTPUT"].read_text() == "status=1\n"
    assert "### Regressions" in files["GITHUB_STEP_SUMMARY"].read_text()
