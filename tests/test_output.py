"""The one rule for files: dse never replaces or deletes a file that it did not write, or that was changed since."""

import ast
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dse
from dse import output as output_module
from dse.errors import InputError
from dse.output import MANIFEST, Output, folder_name, sealed


def test_a_refusal_comes_before_the_first_write_and_force_overrides_it(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError, match=r"b is not a file that dse wrote.*--force"):
        Output(tmp_path).write({"a": "1", "b": "2"})
    assert [path.name for path in tmp_path.iterdir()] == ["b"]
    Output(tmp_path, force=True).write({"a": "1", "b": "2"})
    Output(tmp_path).write({"b": "3"})
    assert (tmp_path / "b").read_text() == "3"


def test_a_copy_with_other_line_ends_is_ours_until_it_is_edited(tmp_path):
    Output(tmp_path / "first").write({"a": "1\n", "b": "2\n"})
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy")
    (copy / "a").write_bytes(b"1\r\n")
    (copy / "b").write_text("edited")
    assert Output(copy).obstacles(["a", "b"]) == {"b": "was changed after dse wrote it"}
    assert Output(copy).remove(["a", "b"]) == ["b"]
    assert not (copy / "a").exists()


def test_a_users_file_does_not_become_ours_by_being_equal(tmp_path):
    (tmp_path / "core.v").write_text("same")
    Output(tmp_path).write({"core.v": "same"})
    assert not (tmp_path / MANIFEST).exists()
    assert Output(tmp_path).obstacles({"core.v": "other"})


@pytest.mark.parametrize("target", ["ours", "missing"])
def test_a_link_is_the_users_and_is_never_written_through(tmp_path, target):
    Output(tmp_path).write({"ours": "1", "link": "1"})
    (tmp_path / "link").unlink()
    (tmp_path / "link").symlink_to(target)
    with pytest.raises(InputError, match="is a link"):
        Output(tmp_path).write({"link": "2"})
    Output(tmp_path, force=True).write({"link": "2"})
    assert ((tmp_path / "ours").read_text(), (tmp_path / "missing").exists()) == ("1", False)


@pytest.mark.parametrize("writes", range(4))
def test_after_a_crash_between_any_two_writes_the_files_are_still_ours(tmp_path, monkeypatch, writes):
    Output(tmp_path).write({"a": "1", "b": "1"})
    real, allowed = output_module.write_atomically, iter(range(writes))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(output_module, "write_atomically", lambda *arguments: (next(allowed), real(*arguments)))
        try:
            Output(tmp_path).write({"a": "2", "b": "2"})
        except RuntimeError as error:
            raise error.__cause__ from None
    assert Output(tmp_path).obstacles(["a", "b"]) == {}


def test_a_manifest_vouches_for_nothing_outside_its_folder(tmp_path):
    Output(tmp_path / "out").write({"a": "1"}, "group")
    (tmp_path / "a").write_text("1")
    manifest = tmp_path / "out" / MANIFEST
    manifest.write_text(manifest.read_text().replace('"a"', '"../a"'))
    Output(tmp_path / "out").replace_group({}, "group")
    assert (tmp_path / "a").exists()


def test_a_sealed_file_needs_no_manifest(tmp_path):
    Output(tmp_path).write({"page.html": sealed("<p>one</p>")})
    Output(tmp_path).write({"page.html": sealed("<p>two</p>")})
    (page,) = tmp_path.iterdir()
    whole = page.read_text()
    for edited in (whole.replace("two", "three"), whole + "more"):
        page.write_text(edited)
        assert Output(tmp_path).obstacles(["page.html"])


@given(st.lists(st.text("xy/ _,.", min_size=1, max_size=4), unique=True, min_size=20, max_size=60))
def test_no_two_designs_share_a_folder(names):
    folders = {folder_name(name) for name in names}
    assert len(folders) == len(names)
    assert not any("/" in folder or "." in folder for folder in folders)
    assert folder_name("fir(TAPS=4, W=8)") == "fir(TAPS=4,W=8)"


WRITERS = {"write_atomically", "write_text", "write_bytes", "unlink", "rmtree", "rmdir", "copyfile", "copytree", "move"}
IN_SCRATCH = {
    "cli/replay.py",  # its temporary cache
    "config/architectures.py",  # a generator's outputs, in a temporary folder
    "results/trust.py",  # its marks, in the user's state folder
    "study/revisions/checkouts.py",  # a revision's files, in a temporary folder
    "study/schedule/run_times.py",  # the times of runs, in the cache
    "study/testbed/software.py",  # a model's files, in a temporary folder
}


def test_no_command_writes_around_it():
    """The layers below `results` write only into the cache and into a run's own folder."""
    package = Path(dse.__file__).parent
    files = [package / "api.py"]
    files += [
        path
        for layer in ("cli", "report", "study", "analysis", "config", "results")
        for path in (package / layer).rglob("*.py")
    ]
    writing = set()
    for path in files:
        for call in (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
            words = [each.value for each in ast.walk(call) if isinstance(each, ast.Constant)]
            if name in WRITERS or (name == "open" and {"w", "wb", "a", "ab", "x"} & set(words)):
                writing.add(path.relative_to(package).as_posix())
    assert writing == IN_SCRATCH
