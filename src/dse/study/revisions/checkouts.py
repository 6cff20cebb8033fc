"""Lays out a revision of a git repository in a scratch folder. It writes nothing to the repository."""

import os
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dse.errors import DseError, InputError

_SUBMODULE = "160000"
_LIBRARIES = ("*.lib", "*.lib.gz", "*.lef", "*.tlef", "*.gds")
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
"""A git hook inherits these, and they would point every command at the user's own index."""


def _git(folder: Path, *words: str | Path, index: Path | None = None) -> str:
    """The output of a git command. Raises DseError with git's own message."""
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    settings = (
        "core.splitIndex=false",
        "core.sparseCheckout=false",
        "core.fsmonitor=false",
        "core.hooksPath=/dev/null",
    )
    command = ["git", "-C", folder, *(word for setting in settings for word in ("-c", setting)), *words]
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    if done.returncode:
        raise DseError(f"git in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)


def _entries(output: str) -> list[str]:
    return output.split("\0")[:-1]


@dataclass(frozen=True)
class Revision:
    name: str
    """What the user called it, with the start of its commit."""
    commit: str | None = None
    """None stands for the working tree."""


WORKING_TREE = Revision("the working tree")


@dataclass(frozen=True)
class Checkout:
    config: Path
    scratch: Path | None
    """The folder that stands for the file system's root in the paths of a copy."""
    notes: list[str]


class Repository:
    """The repository that holds a config, or else the current folder, and that config in each of its revisions."""

    def __init__(self, config: Path) -> None:
        if not shutil.which("git"):
            raise InputError("--git needs git, which is not installed.")
        self.config = config.parent.resolve() / config.name
        for folder in (self.config.parent, Path.cwd()):
            with suppress(DseError):
                self.root = Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
                return
        raise InputError(f"Neither {config} nor the current folder is in a git repository.")

    def revision(self, name: str) -> Revision:
        if found := self._find(name):
            return found
        raise InputError(f"{self.root} has no commit '{name}'. Name a branch, a tag or a commit that has been fetched.")

    def _find(self, name: str) -> Revision | None:
        try:
            commit = _git(self.root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
        except DseError:
            return None
        return Revision(commit[:10] if commit.startswith(name) else f"{name} ({commit[:10]})", commit)

    def holder(self, compared: tuple[Revision, Revision]) -> Revision:
        """The newest version that has the config under its given name. During a bisection that may be neither."""
        if self.config.is_file():
            return WORKING_TREE
        if self.config.is_relative_to(self.root):
            for revision in (*reversed(compared), self._find("refs/bisect/bad")):
                if revision and self._has(revision, self._name):
                    return revision
        raise InputError(
            f"{self.config}: no such file, in the working tree or in the revisions. Name it with --config."
        )

    @property
    def _name(self) -> str:
        return self.config.relative_to(self.root).as_posix()

    def _has(self, revision: Revision, name: str) -> bool:
        if revision.commit is None:
            return (self.root / name).is_file()
        return bool(_git(self.root, "--literal-pathspecs", "ls-tree", revision.commit, "--", name))

    def _moves(self, start: Revision, end: Revision) -> dict[str, str]:
        """The name in `end` of each file of `start` that has another there, by git's rename detection."""
        if start.commit is None:
            return {to: name for name, to in self._moves(end, start).items()} if end.commit else {}
        command = ["diff-tree", "-r", start.commit, end.commit] if end.commit else ["diff-index", start.commit]
        fields = _entries(_git(self.root, *command, "-z", "-M", "--name-status", "--diff-filter=R", "--"))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def check_out(self, revision: Revision, holder: Revision, scratch: Path) -> Checkout:
        """The revision's own config with its files, wherever it was then. One that has none gets the holder's."""
        is_inside = self.config.is_relative_to(self.root)
        moves = self._moves(holder, revision) if is_inside and not self._has(revision, self._name) else {}
        config = self.root / moves[self._name] if moves and self._name in moves else self.config
        is_own = is_inside and self._has(revision, config.relative_to(self.root).as_posix())
        notes = [f"In {revision.name}, the config is {moves[self._name]}."] if config != self.config else []
        if revision.commit is None and (is_own or not is_inside):
            return Checkout(config, None, notes)

        root, copy = (scratch / path.relative_to(path.anchor) for path in (self.root, config))
        root.mkdir(parents=True)
        if revision.commit:
            notes += [f"In {revision.name}, {note}" for note in self._extract(self.root, revision.commit, root)]
            self._link(root, "--others", "--", *_LIBRARIES)
        else:
            self._link(root, "--cached", "--others", "--exclude-standard")
        if not _is_plain(copy.parent):
            raise DseError(f"{config.parent} is a link there, and no folder.")
        copy.parent.mkdir(parents=True, exist_ok=True)
        # What lies around the repository is linked, so that a path such as ../pdk still leads there.
        for folder in {*self.root.parents, *(() if is_inside else config.parents)}:
            with suppress(OSError):  # a folder that cannot be listed is left empty
                for entry in folder.iterdir():
                    _link(scratch / entry.relative_to(entry.anchor), entry)

        if is_own:
            text = copy.read_bytes()
        elif holder.commit:
            text = os.fsencode(_git(self.root, "show", f"{holder.commit}:{self._name}"))
        else:
            text = self.config.read_bytes()
        if is_inside and not is_own:
            notes.append(f"There is no {self._name} in {revision.name}, so that of {holder.name} is used.")
            for name, was in moves.items():
                _link(root / name, root / was)
        copy.unlink(missing_ok=True)
        # An absolute path into the repository would measure the working tree under the revision's name.
        copy.write_bytes(text.replace(os.fsencode(self.root) + b"/", os.fsencode(root) + b"/"))
        return Checkout(copy, scratch, notes)

    def _extract(self, repository: Path, commit: str, into: Path) -> list[str]:
        """Write a commit's files, and its submodules', through an index of our own. Returns what is missing."""
        index = into / ".git-index"
        _git(repository, "read-tree", commit, index=index)
        _git(repository, f"--work-tree={into}", "checkout-index", "--all", index=index)
        index.unlink()
        missing = []
        for entry in _entries(_git(repository, "ls-tree", "-r", "-z", commit)):
            mode, _, its_commit, name = entry.replace("\t", " ", 1).split(" ", 3)
            if mode == _SUBMODULE:
                try:
                    missing += self._extract(repository / name, its_commit, into / name)
                except DseError:
                    missing.append(f"the submodule {name} is empty, as its commit {its_commit[:10]} is not fetched.")
        return missing

    def _link(self, root: Path, *selection: str) -> None:
        for name in _entries(_git(self.root, "ls-files", "-z", *selection)):
            _link(root / name, self.root / name)


def _is_plain(folder: Path) -> bool:
    """Whether no link is on the way to a folder of the copy. One could lead out of it, to the user's own files."""
    return folder.resolve() == folder


def _link(path: Path, target: Path) -> None:
    """Make a link to a file that exists, unless something has the link's name already."""
    if os.access(target, os.F_OK) and not os.path.lexists(path) and _is_plain(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)
