"""Running a design on its known answers: first under random stalls, then at full speed to measure it."""

import itertools
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from statistics import fmean

from dse.model.design import ModelSettings, Value
from dse.model.masking import MaskedPorts
from dse.verify.jobs import MODEL_FOLDER, Figures, ModelResult
from dse.verify.model.bench import Bench, NeverEnds, Simulated
from dse.verify.model.streams import cryptotvgen, lwc
from dse.verify.model.streams.answer_files import Answer, read_answers
from dse.verify.model.streams.axi import AxiDesign, usual_wiring
from dse.verify.model.streams.drawing import VARIED_BYTES, Reference
from dse.verify.model.streams.exchange import Exchange
from dse.verify.model.streams.lwc import KeyedOperation, Widths
from dse.verify.model.streams.operation import BadVectors, Operation, Packet
from dse.verify.model.streams.ports import ByteOrder, Stream, find_streams
from dse.verify.model.streams.selection import Selection, spread

MIN_OVERLAPPED = 16
"""Operations that fill a pipeline, and as many again that are measured."""
ENOUGH_BYTES = 4096
"""Fewer than MIN_OVERLAPPED operations are measured if they already hold this many bytes."""


@dataclass(frozen=True)
class _Task:
    settings: ModelSettings
    selection: Selection
    texts: dict[str, str]
    """The text of each file of known answers."""
    drawn: list[Answer]
    """The answers that a reference model gave."""
    inputs: dict[str, int]
    """The width of each port and secret. A port that holds all shares of a value counts as wide as that value."""
    outputs: dict[str, int]
    values: dict[str, str]
    """The name of the masked value in each such port."""

    def streams(self, byte_order: ByteOrder) -> dict[str, Stream]:
        found = find_streams(self.inputs, self.outputs, byte_order)
        return {name: replace(each, data=self.values.get(each.data, each.data)) for name, each in found.items()}

    def answers(self) -> list[Answer]:
        answers = _known_answers(self.texts)
        if self.texts and not answers:
            raise BadVectors(f"found no known answer in {', '.join(spread(list(self.texts), 6))}")
        return answers + self.drawn


def run_streams(
    bench: Bench, design: Simulated, rng: random.Random, settings: ModelSettings, workload: Mapping[str, Value]
) -> ModelResult:
    """Run the known answers through the design's streams. Raises Mismatch for a wrong design, and BadVectors."""
    assert settings.protocol
    selection = Selection.of(workload, settings.protocol)
    has_files = bool(settings.vectors or not settings.function)
    texts = _texts(Path(MODEL_FOLDER, settings.vectors or ""), selection.FILE) if has_files else {}
    drawn = []
    if settings.function:
        reference = Reference(settings)
        reference.check(spread(_known_answers(texts), settings.operations))
        drawn = [] if texts else reference.short_answers(rng)
        if selection.BYTES is not None or selection.AD_BYTES is not None:
            message_bytes, ad_bytes = selection.BYTES or 0, selection.AD_BYTES or 0
            selection = replace(selection, BYTES=message_bytes, AD_BYTES=ad_bytes)
            drawn += reference.answers_of_size(rng, message_bytes, ad_bytes)

    masking = bench.masking or MaskedPorts({})
    values, fed = masking.values_by_port(), {bit.port for bit in masking.random}
    inputs, outputs = (
        {name: bench.width(values.get(name, name)) for name in names if name not in fed}
        for names in ((*design.inputs, *masking.secrets), (*design.outputs, *masking.outputs))
    )
    run = _run_lwc if settings.protocol == "lwc" else _run_axi
    try:
        return run(bench, rng, _Task(settings, selection, texts, drawn, inputs, outputs, values))
    except NeverEnds as end:
        raise BadVectors(f"{end}: take shorter messages, or fewer `model.operations`") from None


def _texts(folder: Path, pattern: str) -> dict[str, str]:
    """The files of that name or glob, or in such a folder."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    names = [name for name, path in paths.items() if path.is_file()]
    chosen = [name for name in names if fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")]
    if not chosen:
        raise BadVectors(f"the workload's FILE, {pattern}, is none of {', '.join(spread(names, 12))}")
    return {name: paths[name].read_text("utf-8-sig", "replace") for name in chosen}


def _known_answers(texts: Mapping[str, str]) -> list[Answer]:
    return [answer for name, text in texts.items() for answer in read_answers(name, text)]


def _run_axi(bench: Bench, rng: random.Random, task: _Task) -> ModelResult:
    settings = task.settings
    selection = task.selection
    streams = task.streams(settings.byte_order or "little")
    answers = task.answers()
    design = AxiDesign(streams, task.inputs, task.outputs, settings.ports or usual_wiring(streams, answers[0]))
    operations = [operation for answer in answers if (operation := design.operation(answer))]
    if not operations:
        raise BadVectors("the streams can carry no known answer: without `keep`, an input must fill whole words")
    selection.check_any(operations)
    checked = spread(operations, settings.operations)
    measured = spread([each for each in operations if selection.takes(each)], settings.operations)
    notes = _sample_note(len({each.place for each in (*checked, *measured)}), len(operations), "known answers")
    if len(operations) < len(answers):
        notes.append(f"{len(answers) - len(operations)} known answers have sizes that the streams cannot carry")

    exchange = Exchange(bench, design.streams, settings.timeout_cycles)
    if operations[0].held or operations[0].shown:
        for operation in checked:
            exchange.run_until(exchange.queue(operation), rng)
        bench.measure_from_here()
        figures = _figures(measured, [_alone(exchange, operation) for operation in measured])
    else:
        queued = [exchange.queue(operation) for operation in checked]
        exchange.run_until(queued[-1], rng)
        figures = _overlapped(exchange, measured)
        if len(measured) == 1 and measured[0].bits < 8 * VARIED_BYTES:
            other = _nearest_in_size(measured[0], operations)
            if not other:
                notes.append("no power: the one known answer of this size would repeat, and switch little. Add more")
                return ModelResult(figures, can_fail=True, notes=notes, is_partial=True)
            _overlapped(exchange, [*measured, other])  # the power is that of this pass
    return ModelResult(figures, can_fail=True, notes=notes)


def _overlapped(exchange: Exchange, operations: list[Operation]) -> Figures:
    """Measure whole rounds of the operations, while more of them keep the design full before and after."""
    round_bytes = sum(operation.bits for operation in operations) // 8
    rounds = min(-(-MIN_OVERLAPPED // len(operations)), -(-ENOUGH_BYTES // max(1, round_bytes)))
    measured = operations * rounds
    filling = [exchange.queue(operation) for operation in measured[-MIN_OVERLAPPED:]]
    queued = [exchange.queue(operation) for operation in measured]
    more = itertools.cycle(operations)
    exchange.run_until(filling[-1], more=more)
    exchange.bench.measure_from_here()
    first_cycle = exchange.bench.cycle
    exchange.run_until(queued[-1], more=more)
    latencies = [(each.ended or 0) - (each.started or 0) + 1 for each in queued]
    return replace(_figures(measured, latencies), cycles=(exchange.bench.cycle - first_cycle) / len(measured))


def _nearest_in_size(operation: Operation, operations: list[Operation]) -> Operation | None:
    """The closest operation with other data, and at most a quarter more or fewer bits."""
    others = [each for each in operations if each.sent != operation.sent]
    nearest = min(others, key=lambda each: abs(each.bits - operation.bits), default=None)
    return nearest if nearest and 4 * abs(nearest.bits - operation.bits) <= operation.bits else None


def _alone(exchange: Exchange, operation: Operation) -> int:
    """Run one operation by itself, and count the cycles from offering its first word to taking its last."""
    first_cycle = exchange.bench.cycle
    exchange.run_until(exchange.queue(operation))
    return exchange.bench.cycle - first_cycle


def _figures(operations: Sequence[Operation], cycles: Sequence[int]) -> Figures:
    bits = fmean(operation.bits for operation in operations)
    return Figures(cycles=fmean(cycles), latency_cycles=fmean(cycles), bits=bits or None)


def _sample_note(run: int, given: int, what: str) -> list[str]:
    return [f"{run:,} of the {given:,} {what} were run (`model.operations`)"] if run < given else []


def _run_lwc(bench: Bench, rng: random.Random, task: _Task) -> ModelResult:
    settings = task.settings
    selection = task.selection
    streams = task.streams("big")
    widths = lwc.widths_of(streams)
    operations = _lwc_operations(task, widths)
    if "sdi" not in streams and any(each.key for each in operations):
        raise BadVectors("the known answers have keys, but the design has no sdi_data and sdi_valid")
    selection.check_any([each.operation for each in operations])
    checked = spread(operations, settings.operations)
    measured = spread([each for each in operations if selection.takes(each.operation)], settings.operations)

    exchange = Exchange(bench, streams, settings.timeout_cycles)

    def sent(keyed: KeyedOperation, loads_key: bool) -> Operation:
        operation = keyed.with_key_load(widths) if loads_key else keyed.operation
        return lwc.with_clear_headers(operation, widths) if bench.masking else operation

    active: Packet | None = None
    for each in checked:
        loads_key = each.key is not None and (each.loads_key or each.key != active)
        last = exchange.queue(sent(each, loads_key))
        active = each.key or active
    exchange.run_until(last, rng)

    bench.measure_from_here()
    cycles = []
    for each in measured:
        loads_key = each.key is not None and (each.loads_key if selection.NEW_KEY is None else selection.NEW_KEY)
        if each.key and not loads_key and each.key != active:
            with bench.idle():
                _alone(exchange, sent(each, loads_key=True))
        cycles.append(_alone(exchange, sent(each, loads_key)))
        active = each.key or active
    run = {each.operation.place for each in (*checked, *measured)}
    notes = _sample_note(len(run), len(operations), "known operations")
    return ModelResult(_figures([each.operation for each in measured], cycles), can_fail=True, notes=notes)


def _lwc_operations(task: _Task, widths: Widths) -> list[KeyedOperation]:
    """The operations in cryptotvgen's files for these widths, or else in NIST's, and then those that were drawn."""
    texts = task.texts
    folders = [name.removesuffix("pdi.txt") for name in texts if PurePosixPath(name).name == "pdi.txt"]
    if not folders:
        return [operation for answer in task.answers() for operation in lwc.from_answer(answer, widths)]
    operations = []
    for folder in folders:
        files = {name: texts[folder + name] for name in cryptotvgen.FILES if folder + name in texts}
        stated = cryptotvgen.stated_widths(files["pdi.txt"]) or widths
        if stated.public == widths.public and (stated.secret == widths.secret or "sdi.txt" not in files):
            operations += cryptotvgen.read_operations(folder, files, widths)
    if not operations:
        ports = f"W = {8 * widths.public} and SW = {8 * widths.secret}"
        raise BadVectors(f"the design has {ports}, for which {folders[0]}pdi.txt holds no operation")
    return operations + [operation for answer in task.drawn for operation in lwc.from_answer(answer, widths)]
