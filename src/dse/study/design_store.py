"""Rendered designs, set aside in a temporary file so that a large study does not hold all its HDL in memory.

Rendering again when the files are needed would not do: a user's helper may give another text the second time.
"""

import hashlib
import io
import pickle
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO

from dse.model.design import Design, Value
from dse.model.own_metrics import OwnMetric, own_metrics
from dse.model.row import Row
from dse.verify.rtl import tools_needed

_IN_MEMORY_BYTES = 32_000_000
_SHORT_VALUE = re.compile(r"[\w.+-]{1,40}")
"""The constants that a row keeps. Paths and long texts stay out of the results."""

_Extent = tuple[int, int]
"""Where some bytes begin in the file, and their length."""


@dataclass(frozen=True, slots=True)
class StoredDesign:
    """A design whose files are in the store. It holds what a row says of the design, and `load` gives the rest."""

    name: str
    architecture: str
    swept: Mapping[str, Value]
    bits: float | None
    cycles: float | None
    has_stimulus: bool
    workloads: tuple[str | None, ...]
    """The names of the workloads. A design without workloads has one, named None."""
    digest: str
    tools: tuple[str, ...]
    load: Callable[[], Design]
    metrics: tuple[OwnMetric, ...] = ()
    constants: Mapping[str | None, Mapping[str, Value]] = field(default_factory=dict)
    """The values that are not swept, with those of the workload, by workload."""

    def with_own_metrics(self, row: Row, workload: str | None) -> Row:
        """A finished row of this design, with its constants and the values of the user's formulas."""
        values = self.constants.get(workload, {})
        constants = {name: value for name, value in values.items() if _SHORT_VALUE.fullmatch(str(value))}
        return replace(row, constants=constants, own_metrics=self.metrics).with_formulas()


class _Pickler(pickle.Pickler):
    """Leaves the contents of files out of a design's pickle."""

    def __init__(self, file: IO[bytes], set_aside: Callable[[bytes], _Extent]) -> None:
        super().__init__(file)
        self._set_aside = set_aside

    def persistent_id(self, value: object) -> _Extent | None:
        return self._set_aside(value) if isinstance(value, bytes) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], fetch: Callable[[_Extent], bytes]) -> None:
        super().__init__(file)
        self._fetch = fetch

    def persistent_load(self, extent: _Extent) -> bytes:
        return self._fetch(extent)


class DesignStore:
    """Keeps rendered designs in a file, with each distinct source once, however many designs share it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._position = threading.Lock()
        """Guards the file's position, as the thread that stores rows loads designs too."""
        self._extents: dict[bytes, _Extent] = {}

    def put(self, design: Design) -> StoredDesign:
        pickled = io.BytesIO()
        _Pickler(pickled, self._write).dump(design)
        return StoredDesign(
            name=design.name,
            architecture=design.architecture,
            swept=design.swept,
            bits=design.bits,
            cycles=design.cycles,
            has_stimulus=bool(design.model or design.testbench),
            workloads=tuple(design.workloads) or (None,),
            digest=design.digest,
            tools=tuple(tools_needed(design)),
            load=partial(self._load, self._write(pickled.getvalue())),
            metrics=own_metrics(design.metrics),
            constants={name: design.constants | values for name, values in design.workloads.items()}
            or {None: design.constants},
        )

    def _load(self, extent: _Extent) -> Design:
        design: Design = _Unpickler(io.BytesIO(self._read(extent)), self._read).load()
        return design

    def _write(self, content: bytes) -> _Extent:
        checksum = hashlib.sha256(content).digest()
        if checksum not in self._extents:
            self._extents[checksum] = (self._file.seek(0, io.SEEK_END), len(content))
            try:
                self._file.write(content)
            except OSError as error:  # the file has no name
                raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from error
        return self._extents[checksum]

    def _read(self, extent: _Extent) -> bytes:
        start, length = extent
        with self._position:
            self._file.seek(start)
            return self._file.read(length)


@contextmanager
def open_design_store() -> Iterator[DesignStore]:
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        yield DesignStore(file)
