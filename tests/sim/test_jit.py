"""Machine code is compiled once, and also works where it cannot be kept."""

import importlib
import sys

import numba
import numpy as np
import pytest

SOURCE = """from dse.sim.jit import Integers, compiled
@compiled
def last(numbers: Integers, count: int) -> int:
    return numbers[count - 1]
"""


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """Import a function from `tmp_path`, check its answer, and return how often it was compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / f"{tmp_path.name}.py").write_text(SOURCE)

    def load():
        sys.modules.pop(tmp_path.name, None)
        last = importlib.import_module(tmp_path.name).last
        assert last(numbers=np.arange(5, dtype=np.int32), count=5) == 4
        return last.stats.cache_misses.total()

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_machine_code_is_compiled_once_and_again_if_damaged(compilations, tmp_path, suffix):
    assert [compilations(), compilations()] == [1, 0]
    (stored,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    stored.write_bytes(stored.read_bytes()[:100])
    assert [compilations(), compilations()] == [1, 0]


def test_a_read_only_installation_uses_the_users_cache(compilations, tmp_path):
    (tmp_path / "__pycache__").touch()
    assert [compilations(), compilations()] == [1, 0]


def test_it_is_compiled_each_time_where_nothing_can_be_written(compilations, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert [compilations(), compilations()] == [1, 1]
