"""Saves power traces for other tools, as numpy files."""

import io
from collections.abc import Callable

import numpy as np

from dse.leakage.jobs import TraceFormat
from dse.leakage.statistics import Batch
from dse.model.row import Row
from dse.output import Output, folder_name


def trace_writer(output: Output, row: Row, layout: TraceFormat) -> Callable[[int, Batch], None]:
    """A function that writes each batch, by the number of its first trace. The first replaces any earlier ones."""
    folder = f"traces/{folder_name(row.design)}-{row.run_id}"

    def write(first: int, batch: Batch) -> None:
        joules = (batch.offset_joules + batch.step_joules * batch.traces)[:, : layout.steps * layout.samples]
        content = io.BytesIO()
        np.savez(content, traces=(1e15 * joules).astype(np.float32), classes=batch.is_random.astype(np.uint16))
        (output.write if first else output.replace_group)({f"{folder}/{first:010}.npz": content.getvalue()}, folder)

    return write
