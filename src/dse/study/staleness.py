"""Telling which stored rows were measured from what the config describes today."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from dse.errors import InputError
from dse.flows.registry import flow_for
from dse.model.design import Variant
from dse.model.row import Row
from dse.model.study import Study
from dse.model.target import Target, Trial
from dse.results.replay_data import target_digest
from dse.study.shelf import ShelvedDesign
from dse.study.targets import LocalTarget, run_id_for_workload


class CurrentInputs:
    """The designs and targets of a config, with those that a selection leaves out looked at only when asked for."""

    def __init__(self, study: Study, rendered: Iterable[ShelvedDesign]) -> None:
        self._study = study
        self._variants = {variant.name: variant for variant in (*study.declared_variants, *study.variants)}
        self._architectures = {variant.architecture for variant in self._variants.values()}
        self._targets = {target.name: target for target in (*study.declared_targets, *study.targets)}
        self._digests: dict[str, str | None] = {design.name: design.digest for design in rendered}
        self._local_target = cache(self._look_at_target)

    def is_stale(self, row: Row, stored_study: str) -> bool:
        """Whether the row's design or target has changed, or its design has left the config.

        A row of some other config, which shares the folder, cannot be judged and is not stale.
        """
        if row.design not in self._variants:
            is_same_study = bool(self._study.declared_variants) and stored_study == self._study.name
            return is_same_study or row.architecture in self._architectures
        if self._design_digest(self._variants[row.design]) != row.inputs["design"]:
            return True
        return row.target in self._targets and self._target_has_changed(row)

    def in_order(self, rows: Sequence[Row]) -> list[Row]:
        """The rows in the config's order of designs and targets, if it has all of their designs."""
        if not all(row.design in self._variants for row in rows):
            return list(rows)
        designs = {name: place for place, name in enumerate(self._variants)}
        targets = {name: place for place, name in enumerate(self._targets)}
        return sorted(rows, key=lambda row: (designs[row.design], targets.get(row.target, len(targets))))

    def _design_digest(self, variant: Variant) -> str | None:
        """None where the design can no longer be rendered."""
        if variant.name not in self._digests:
            try:
                self._digests[variant.name] = variant.render().digest
            except InputError:
                self._digests[variant.name] = None
        return self._digests[variant.name]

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
        return row.run_id not in (run_id, run_id_for_workload(run_id, row.workload))


def _trial_of(row: Row, target: Target) -> Trial | None:
    """The trial behind a row, if it has one and the target still has its strategy."""
    if row.tool_mhz is None or row.seed is None or row.strategy not in [each.name for each in target.strategies]:
        return None
    assert row.strategy is not None
    return Trial(row.tool_mhz, row.strategy, row.seed, row.repairs or 0)
