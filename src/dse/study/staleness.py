"""Tells which stored rows were measured from what the config describes today."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from dse.config.targets import built_in_strategies
from dse.errors import InputError
from dse.flows.registry import flow_for
from dse.model.row import Row
from dse.model.study import Study
from dse.model.target import Target, Trial
from dse.results.merging import OUTDATED
from dse.results.replay_data import load_design, load_target, target_digest
from dse.study.design_store import StoredDesign
from dse.study.rows import trial_behind
from dse.study.targets import LocalTarget, run_id_for_workload


class CurrentInputs:
    """The digests of a config's designs and targets. Those that were not selected are read only on demand.

    Digests and run IDs may differ between versions of dse. Where one does not match, the inputs that `folder` has
    stored for replay decide.
    """

    def __init__(self, study: Study, rendered: Iterable[StoredDesign] = (), folder: Path | None = None) -> None:
        self._folder = folder
        self._stored_design_digest = cache(self._digest_stored_design)
        self._stored_target = cache(self._load_stored_target)
        self._has_config = bool(study.declared_variants or study.config)
        self._variants = {variant.name: variant for variant in (*study.declared_variants, *study.variants)}
        self._targets = {target.name: target for target in (*study.declared_targets, *study.targets)}
        self._digests: dict[str, str | None] = {design.name: design.digest for design in rendered}
        self._local_target = cache(self._look_at_target)
        for variant in study.variants:
            self.design_digest(variant.name)  # now, so that an edit while the tools run leaves its rows stale

    def has_left(self, row: Row) -> bool:
        """Whether the config lacks the row's design. Built-in designs that were named without one never leave."""
        return self._has_config and row.design not in self._variants

    def has_changed(self, row: Row) -> bool:
        """Whether the config gives the row's design or target other inputs than it was measured from."""
        if row.design not in self._variants:
            return False
        current, stored = self.design_digest(row.design), row.inputs["design"]
        if current is None or (current != stored and current != self._stored_design_digest(stored)):
            return True
        return row.target in self._targets and self._target_has_changed(row)

    def digest(self, design: str, target: str, strategy: str | None = None) -> str | None:
        """A digest of all that the design on the target is made from, or None where that cannot be told here."""
        if design not in self._variants or target not in self._targets:
            return None
        local = self._local_target(target)
        if local.unavailable:
            return None
        strategy = strategy or local.target.strategies[0].name
        if strategy not in [each.name for each in local.target.strategies]:
            return None
        return local.run_id(self.design_digest(design) or "", Trial(1, strategy))

    def in_order(self, rows: Sequence[Row]) -> list[Row]:
        """The rows in the config's order of designs and targets, if it has all of their designs."""
        if not all(row.design in self._variants for row in rows):
            return list(rows)
        designs = {name: index for index, name in enumerate(self._variants)}
        targets = {name: index for index, name in enumerate(self._targets)}
        return sorted(rows, key=lambda row: (designs[row.design], targets.get(row.target, len(targets))))

    def design_digest(self, name: str) -> str | None:
        """The digest of the named design, or None where it cannot be rendered."""
        variant = self._variants[name]
        if variant.name not in self._digests:
            try:
                self._digests[variant.name] = variant.render().digest
            except InputError:
                self._digests[variant.name] = None
        return self._digests[variant.name]

    def _digest_stored_design(self, stored_digest: str) -> str | None:
        with suppress(InputError):
            return load_design(self._folder, stored_digest).digest if self._folder else None
        return None

    def _load_stored_target(self, stored_digest: str) -> Target | None:
        with suppress(InputError):
            return load_target(self._folder, stored_digest) if self._folder else None
        return None

    def _look_at_target(self, name: str) -> LocalTarget:
        target = self._targets[name]
        flow = flow_for(target)
        missing = flow.missing()
        return LocalTarget(target, flow, target_digest(target), {} if missing else flow.inputs(), missing)

    def _target_has_changed(self, row: Row) -> bool:
        """Whether anything that decided the row is different. A new strategy beside its own is no change."""
        local = self._local_target(row.target)
        stored_files = {name: value for name, value in row.inputs.items() if name not in ("design", "target")}
        if local.unavailable:  # its files cannot be read here, so nothing is known against them
            local = replace(local, file_digests=stored_files)
        trial = _trial_of(row, local.target)
        if trial is None:
            return local.digest != row.inputs["target"]
        run_id = local.run_id(row.inputs["design"], trial)
        if row.run_id in (run_id, run_id_for_workload(run_id, row.workload)):
            return False
        stored = self._stored_target(row.inputs["target"])
        if stored is None or not _trial_of(row, stored):
            return True
        strategy = local.target.strategy(trial.strategy)
        built_in = built_in_strategies(type(local.flow), local.target.options)
        if OUTDATED in (row.note or "") and strategy == built_in.get(strategy.name):
            stored = replace(stored, strategies=(strategy,))  # dse has changed it and not the user, as the row says
        return run_id != replace(local, target=stored, file_digests=stored_files).run_id(row.inputs["design"], trial)


def _trial_of(row: Row, target: Target) -> Trial | None:
    """The trial behind a row, if it has one and the target still has its strategy."""
    return trial_behind(row) if row.strategy in [each.name for each in target.strategies] else None
