"""Another sweep changes the cache between two steps of ours. Each test puts that change at the worst moment."""

import fcntl
import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from dse.engine.cache import Cache, Entry
from dse.engine.plan import Blob, Plan
from dse.engine.processes import Processes
from dse.engine.runner import run_plan

pytestmark = pytest.mark.in_process

KEY = "a" * 64
SAY_IF_LOCKED = f"""#!{sys.executable} -S
import fcntl, os
try:
    fcntl.flock(os.open("..", os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    open("answer", "w").write("free")
except BlockingIOError:
    open("answer", "w").write("locked")
"""


@pytest.fixture
def cache(project):
    return Cache(project.own_cache())


def after_listing(monkeypatch, folder, change):
    """Make the change once, when the names in the folder have been read and nothing else has."""
    scandir = os.scandir
    pending = [change]

    class Listing:
        def __init__(self, path):
            with scandir(path) as entries:
                self.entries = iter(list(entries))
            if path in (folder, str(folder)) and pending:
                pending.pop()()

        def __iter__(self):
            return self

        def __next__(self):
            return next(self.entries)

        def __enter__(self):
            return self

        def __exit__(self, *error):
            pass

    monkeypatch.setattr(os, "scandir", Listing)
    return pending


def lock_during_a_run(cache):
    plan = Plan("ask", {"ask": SAY_IF_LOCKED}, (("./ask",),), ("answer",))
    with closing(Processes()) as processes:
        entry = run_plan(plan, KEY, {}, cache, processes, timeout_s=60)
    return cache.read(Blob(entry.files["answer"])).decode()


@pytest.mark.parametrize(
    ("file", "listed", "removed"),
    [
        (f"blobs/.{'0' * 32}.partial", "blobs", f"blobs/.{'0' * 32}.partial"),
        ("work/a/run/tmp/abc.log", "work/a/run/tmp", "work/a"),
        ("work/a/run/tmp/abc.log", "work/a", "work/a"),
        ("work/a/run/tmp/abc.log", "work", "work/a"),
    ],
)
def test_the_size_leaves_out_what_a_sweep_has_just_removed(project, cache, monkeypatch, file, listed, removed):
    project.write("cache/libraries/cells.lib", b"x" * 100)
    project.write(f"cache/{file}", b"x" * 7)
    pending = after_listing(
        monkeypatch, cache.root / listed, lambda: (cache.root / removed).rename(project.folder / "gone")
    )

    assert json.loads(project.dse("cache", "--json").stdout)["size_bytes"] == 100
    assert not pending


def test_an_entry_that_is_being_written_is_not_yet_a_run(project, cache):
    cache.put(KEY, Entry("synthesis", {}, 1.0))
    half_written = project.write(f"cache/runs/.{'0' * 32}.partial", '{"entry"')

    assert json.loads(project.dse("cache", "--json").stdout)["runs"] == 1
    project.dse("cache", "--prune")
    assert not half_written.exists()


def test_only_pruning_is_reported_as_removal(project, cache, monkeypatch):
    usage = Cache.usage

    def usage_while_a_sweep_ends_a_run(self):
        found = usage(self)
        cache.put(KEY, Entry("synthesis", {}, 1.0))
        return found

    with monkeypatch.context() as patch:
        patch.setattr(Cache, "usage", usage_while_a_sweep_ends_a_run)
        assert "Removed" not in project.dse("cache").stdout
    assert "Removed 1 runs" in project.dse("cache", "--clear").stdout


@pytest.mark.parametrize("made_again", [False, True])
def test_a_run_holds_the_lock_though_its_folder_was_removed_while_it_waited(cache, monkeypatch, made_again):
    """The sweep that we wait for is interrupted and removes the folder. A third may then make a new one."""
    home = cache.work_dir(KEY)
    flock = fcntl.flock

    def wait_for_the_lock(descriptor, mode):
        monkeypatch.setattr(fcntl, "flock", flock)
        shutil.rmtree(home)
        if made_again:
            home.mkdir()
        flock(descriptor, mode)

    monkeypatch.setattr(fcntl, "flock", wait_for_the_lock)
    assert lock_during_a_run(cache) == "locked"


def test_a_run_starts_though_its_folder_was_removed_just_after_it_was_found(cache, monkeypatch):
    home = cache.work_dir(KEY)
    home.mkdir(parents=True)
    mkdir = os.mkdir

    def find_it_there(path, mode):
        monkeypatch.setattr(os, "mkdir", mkdir)
        try:
            mkdir(path, mode)
        finally:
            Path(path).rmdir()

    monkeypatch.setattr(os, "mkdir", find_it_there)
    assert lock_during_a_run(cache) == "locked"


def test_a_file_in_the_place_of_a_run_folder_is_an_error(project, cache):
    project.write(cache.work_dir(KEY), "not a folder")
    with pytest.raises(FileExistsError):
        lock_during_a_run(cache)
