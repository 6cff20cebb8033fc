"""Choosing the top, its files, its clocks and its test bench. Each choice is tried, as the config that is written."""

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dse.config.study import load_study
from dse.engine.engine import Engine
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Failure
from dse.errors import InputError
from dse.hdl.file_set import HEADERS, is_vhdl
from dse.init.bench_values import Held, held_by_verilog
from dse.init.benches import Bench, benches_for
from dse.init.catalogue import Catalogue, HdlFile, read_catalogue
from dse.init.draft import Draft
from dse.init.guesses import guesses
from dse.init.hierarchy import Found, Hierarchy, Needed
from dse.init.own_cells import target_with_cells
from dse.init.sdc_files import sdc_files_beside
from dse.model.design import Design, Value
from dse.sources.elaboration import elaborate, summarise_design
from dse.sources.refusals import format_names
from dse.sources.supplied.modules import with_supplied
from dse.verify.rtl import verify_rtl

MAX_SDC_FILES_TRIED = 4
MAX_TOPS_TRIED = 5
MAX_RIVALS_TRIED = 4
MAX_BENCHES_TRIED = 3


@dataclass(frozen=True)
class _Attempt:
    top: Found
    needed: Needed
    draft: Draft
    fault: str | None = None
    is_read: bool = True
    """Whether the top could be elaborated, even if dse refuses to measure it."""


def starter_config(
    patterns: Sequence[str],
    top: str | None,
    include_dirs: Sequence[Path],
    folder: Path,
    engine: Engine,
    try_benches: bool = True,
    announce: Callable[[str], None] = lambda _: None,
) -> tuple[str, list[str]]:
    """The text of a config to be saved in `folder`, and what was chosen and left out."""
    given_dirs = [each.resolve() for each in include_dirs]
    catalogue = read_catalogue(patterns, given_dirs, folder)
    if not any(file.modules for file in catalogue.files.values()):
        raise InputError(next(iter(catalogue.unreadable), f"found no module or entity in {', '.join(patterns)}"))
    searched = [Path(pattern).resolve() for pattern in patterns if Path(pattern).is_dir()]
    chooser = _Chooser(catalogue, Hierarchy(catalogue, searched), given_dirs, folder, engine, announce)
    attempt = chooser.choose_top(top or catalogue.listed.top)
    draft = attempt.draft if attempt.fault else chooser.choose_bench(attempt, try_benches)
    draft = draft if attempt.fault else chooser.choose_sdc(draft)
    chooser.note_circuit(draft)
    chooser.note_files(attempt, draft)
    return draft.text(), chooser.notes


def _rival_notes(attempt: _Attempt) -> list[str]:
    relative = attempt.draft.relative
    pairs = [f"{relative(taken)} over {relative(other)}" for _, taken, other in attempt.needed.rivals]
    return [f"Of files that declare one name, chose {format_names(list(dict.fromkeys(pairs)), 4)}."] if pairs else []


class _Chooser:
    def __init__(
        self,
        catalogue: Catalogue,
        hierarchy: Hierarchy,
        include_dirs: list[Path],
        folder: Path,
        engine: Engine,
        announce: Callable[[str], None],
    ) -> None:
        self.catalogue = catalogue
        self.hierarchy = hierarchy
        self.include_dirs = include_dirs
        self.folder = folder
        self.engine = engine
        self.announce = announce
        self.notes: list[str] = []

    def choose_top(self, named: str | None) -> _Attempt:
        """Choose the likeliest top, or one that can stand in where that fails. Raises InputError if none is read."""
        candidates = self.hierarchy.tops(named)
        attempts = [self._attempt_with_rivals(candidates[0])]
        stand_ins = (each for each in candidates[1:] if self.hierarchy.can_stand_in(each, candidates[0]))
        while attempts[-1].fault and len(attempts) < MAX_TOPS_TRIED and (candidate := next(stand_ins, None)):
            attempts.append(self._attempt_with_rivals(candidate))
        chosen = min(attempts, key=lambda attempt: (bool(attempt.fault), not attempt.is_read))
        name = chosen.top.module.name
        others = list(dict.fromkeys(each.module.name for each in candidates if each.module.name != name))
        advice = f" For another ({format_names(others, 8)}), give --top." if others else ""
        if not chosen.is_read:
            words = [f"{name} cannot be elaborated: {chosen.fault}.", *_rival_notes(chosen), advice.strip()]
            raise InputError(" ".join(words).strip())
        if others:
            self.notes.append(f"Chose the top {name}.{advice}")
        for attempt in attempts:
            if attempt.fault and attempt is not chosen:
                self.notes.append(f"Passed over the top {attempt.top.module.name}: {attempt.fault}")
        if chosen.fault:
            self.notes.append(f"`dse sweep` will refuse {name} as it stands: {chosen.fault}")
        return chosen

    def note_circuit(self, draft: Draft) -> None:
        name = draft.top.name
        if draft.values:
            values = format_names([f"{parameter} = {value}" for parameter, value in draft.values.items()], 8)
            self.notes.append(
                f"Set {values}, as the bench does. To measure the defaults, which stand beside them, "
                "remove those lines and `testbench`."
            )
        for parameter, guess in draft.guesses.items():
            origin = f"as {guess.origin} does" if guess.origin else "which is a guess: check it"
            self.notes.append(f"{parameter} has no default. Set it to {guess.value}, {origin}.")
        if len(clocks := draft.clocks) > 1 and not draft.sdc:
            self.notes.append(f"{name} has the clocks {format_names(clocks)}. The others run as fast as {clocks[0]}.")
        if draft.only_target:
            cells = format_names(list(draft.supply))
            self.notes.append(f"Chose only the target {draft.only_target}, whose cells {name} instantiates: {cells}.")
            return
        if draft.uses_block_ram:
            self.notes.append("Turned on `hard_blocks` for the FPGA, so that large memories become block RAM.")
        if not draft.suits_an_asic:
            bits = sum(draft.ram_bits)
            self.notes.append(f"Left out the ASIC target, where {bits:,} bits of RAM would become flip-flops.")

    def _attempt_with_rivals(self, top: Found) -> _Attempt:
        """Try a top. If it cannot be elaborated, try other files that declare the same modules or packages."""
        first = self._first_attempt(top, self.hierarchy.needed_by(top.file))
        if first.is_read:
            return first
        rivals = [other for _, taken, other in first.needed.rivals if other.suffix == taken.suffix]
        for rival in list(dict.fromkeys(rivals))[:MAX_RIVALS_TRIED]:
            attempt = self._first_attempt(top, self.hierarchy.needed_by(top.file, preferred=rival))
            if attempt.is_read:
                return attempt
        return first

    def _first_attempt(self, top: Found, needed: Needed) -> _Attempt:
        """Try the top as its likeliest bench builds it, which is mostly what is written, and then with its defaults."""
        benches = benches_for(top, needed.files, self.catalogue, self.hierarchy)
        bench = next((bench for bench in benches if not bench.obstacle), None)
        values = self._with_values(bench, top, needed).values if bench else {}
        attempt = self._attempt(top, needed, values)
        return self._attempt(top, needed, {}) if attempt.fault and values else attempt

    def _with_values(self, bench: Bench, top: Found, needed: Needed) -> Bench:
        """Add how a Verilog bench builds a Verilog design, which only elaborating it shows."""
        if not bench.sources or is_vhdl(bench.sources[0]) or is_vhdl(top.file.path):
            return bench
        try:
            design = self._design(self._with_bench(self._draft(top, needed, {}), bench, needed))
        except InputError:  # trying the bench reports it
            return bench
        held = held_by_verilog(design, design.testbench) if design.testbench else Held()
        return replace(bench, values=held.values, instance=held.instance)

    def _with_bench(self, draft: Draft, bench: Bench, needed: Needed) -> Draft:
        files = [*needed.files, *(self.catalogue.files[path] for path in bench.sources)]
        return replace(draft, bench=bench, include_dirs=self._include_dirs(files))

    def _draft(self, top: Found, needed: Needed, values: dict[str, Value]) -> Draft:
        catalogue = self.catalogue
        sources = [*catalogue.lists, *(file.path for file in needed.files if file.path not in catalogue.listed.sources)]
        guessed = guesses(top, needed.files, catalogue.files.values())
        guessed = {
            name: guess for name, guess in guessed.items() if name not in {*catalogue.listed.parameters, *values}
        }
        return Draft(self.folder, top.module, sources, self._include_dirs(needed.files), guessed, values=values)

    def _attempt(self, top: Found, needed: Needed, values: dict[str, Value]) -> _Attempt:
        """Try the top alone, and then with a target's cells for the modules that it lacks."""
        draft = self._draft(top, needed, values)
        alone = self._elaborated(top, needed, draft)
        with suppress(InputError):
            if alone.fault and (found := target_with_cells(self._design(draft), alone.fault, self.engine)):
                return self._elaborated(top, needed, replace(draft, only_target=found[0], supply=found[1]))
        return alone

    def _elaborated(self, top: Found, needed: Needed, draft: Draft) -> _Attempt:
        try:
            summary = run_to_end(self.engine.drive(summarise_design(with_supplied(self._design(draft), draft.supply))))
        except (Failure, InputError) as fault:
            return _Attempt(top, needed, draft, str(fault), is_read=False)
        reset, active = summary.main_reset()
        draft = replace(draft, clocks=summary.clock_ports, reset=reset, reset_active=active, ram_bits=summary.ram_bits)
        draft = replace(draft, ports=summary.ports)
        try:
            run_to_end(self.engine.drive(elaborate(self._design(draft), draft.supply)))
        except (Failure, InputError) as fault:
            return _Attempt(top, needed, draft, str(fault))
        return _Attempt(top, needed, draft)

    def _include_dirs(self, files: Sequence[HdlFile]) -> list[Path]:
        found = [folder for file in files for folder in file.include_dirs]
        return list(dict.fromkeys([*self.include_dirs, *found]))

    def _design(self, draft: Draft) -> Design:
        """Load the draft as `dse sweep` would. It is saved in the config's folder, from which its paths count."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.folder, prefix=".dse", suffix=".yaml") as file:
            file.write(draft.text())
            file.flush()
            try:
                return next(iter(load_study(file.name).designs()))
            except InputError as error:
                raise InputError(str(error).replace(Path(file.name).name, "dse.yaml")) from None

    def choose_bench(self, attempt: _Attempt, tries: bool) -> Draft:
        """Add the first bench that passes to the draft. If none does, the first is written as a comment."""
        draft = attempt.draft
        benches = benches_for(attempt.top, attempt.needed.files, self.catalogue, self.hierarchy)
        reasons = {bench.file: bench.obstacle for bench in benches if bench.obstacle}
        runnable = [bench for bench in benches if not bench.obstacle]
        for tried in runnable[:MAX_BENCHES_TRIED]:
            bench = self._with_values(tried, attempt.top, attempt.needed)
            built = self._again(attempt, bench.values)
            chosen = self._with_bench(built.draft, bench, attempt.needed)
            if fault := built.fault or (tries and self._fault_of(chosen, bench)):
                reasons[bench.file] = fault
                continue
            verdict = "which passes" if tries else "without running it"
            self.notes.append(f"Chose the bench {draft.relative(bench.file)}, {verdict}.")
            benches.remove(tried)
            break
        else:
            by_default = self._again(attempt, {})
            chosen = draft if by_default.fault else by_default.draft
            chosen = replace(chosen, bench=next(iter(runnable), None), bench_works=False)
        left_out: dict[str, list[str]] = {}
        for bench in benches:
            left_out.setdefault(reasons.get(bench.file, "not tried"), []).append(draft.relative(bench.file))
        self.notes += [f"Left out the bench {format_names(names)}: {reason}" for reason, names in left_out.items()]
        return chosen

    def choose_sdc(self, draft: Draft) -> Draft:
        """Add the first SDC beside the sources that can be read for this top and declares a clock."""
        files = sdc_files_beside(draft.sources, draft.top.name, self.folder.resolve())
        for path in files[:MAX_SDC_FILES_TRIED]:
            chosen, name = replace(draft, sdc=path), draft.relative(path)
            try:
                circuit = run_to_end(
                    self.engine.drive(elaborate(self._design(replace(chosen, clocks=[])), draft.supply))
                )
            except (Failure, InputError) as fault:
                self.notes.append(f"Left out the constraints in {name}: {fault}")
                continue
            if circuit.sdc and circuit.sdc.clocks:
                others = format_names([draft.relative(other) for other in files if other != path])
                self.notes.append(
                    f"Chose the constraints in {name}." + (f" There are also {others}." if others else "")
                )
                return replace(chosen, clocks=circuit.clocks)
            self.notes.append(f"Left out the constraints in {name}: they declare no clock")
        return draft

    def _again(self, attempt: _Attempt, values: dict[str, Value]) -> _Attempt:
        return attempt if values == attempt.draft.values else self._attempt(attempt.top, attempt.needed, values)

    def _fault_of(self, draft: Draft, bench: Bench) -> str | None:
        self.announce(f"Trying the bench {draft.relative(bench.file)} (--no-try skips this)")
        try:
            design = self._design(draft)
            circuit = run_to_end(self.engine.drive(elaborate(design, draft.supply)))
            verification = run_to_end(self.engine.drive(verify_rtl(design, circuit)))
        except (Failure, InputError) as fault:
            return str(fault)
        if not verification.checked:
            self.notes += [f"{draft.relative(bench.file)}: {note}" for note in verification.notes]
        return None

    def note_files(self, attempt: _Attempt, draft: Draft) -> None:
        self.notes += _rival_notes(attempt)
        libraries = Counter(self._design(attempt.draft).sources.libraries.values())
        for library, count in libraries.items():
            self.notes.append(f"The sources put {count} of the files in the VHDL library {library}.")
        taken = [*(file.path for file in attempt.needed.files), *self.catalogue.listed.sources]
        taken += draft.bench.sources if draft.bench and draft.bench_works else []
        used = {*taken, *(path for each in taken if each in self.catalogue.files for path in self._included(each))}
        spare = [path for path in self.catalogue.files if path not in used and path.suffix not in HEADERS]
        if spare:
            names = format_names([draft.relative(path) for path in spare], 4)
            self.notes.append(f"Left out {len(spare)} of the files, which {draft.top.name} does not use: {names}.")
        self.notes += [f"Could not read {error}" for error in self.catalogue.unreadable]

    def _included(self, path: Path) -> set[Path]:
        return self.catalogue.files[path].included
