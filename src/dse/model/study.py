"""A study: designs, and the targets to measure them on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dse.model.design import Design, Variant
from dse.model.own_metrics import MetricDefinition, ValueLabels
from dse.model.target import Target


@dataclass(frozen=True)
class Study:
    name: str
    variants: tuple[Variant, ...]
    targets: tuple[Target, ...]
    timeout_s: float = 3600
    partial: bool = False
    """Whether this is a selection from a config. The other rows of its table are then left as they are."""
    reference: str | None = None
    """The design that analyses of this study compare the others with."""
    declared_variants: tuple[Variant, ...] = ()
    """All of the config's designs, whatever was selected. It is empty where there is no config."""
    declared_targets: tuple[Target, ...] = ()
    final_checks: tuple[Callable[[], None], ...] = ()
    """Checks of the config that can be made only once every design has been rendered."""
    config: Path | None = None
    """The file that the study was read from. It tells two studies that share an output folder apart."""
    metrics: tuple[MetricDefinition, ...] = ()
    labels: ValueLabels = field(default_factory=dict)

    def designs(self) -> Iterator[Design]:
        """Render the designs one at a time. Raises InputError for whatever is wrong with their files."""
        for variant in self.variants:
            yield variant.render()
        self.check_rendered()

    def check_rendered(self) -> None:
        """Make the checks that need every design to be rendered. Raises InputError."""
        for check in self.final_checks:
            check()
