"""The columns of the results table by name, as the fields of `Row` declare them."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from dse.model.own_metrics import OwnMetric
from dse.model.row import CLOCK_PREFIX, PARAMETER_PREFIX, Heading, Row

ROW_KEY = ("design", "target", "constraint", "workload")
TRIAL_COLUMNS = ("trial", "tool_seconds", "tool_runs")
"""What `trials.csv` has besides the columns of the results table."""

SHORT_NAMES = {
    "fmax": "fmax_mhz",
    "period": "period_ns",
    "latency": "latency_ns",
    "throughput": "throughput_gbps",
    "power": "power_mw",
    "dynamic": "dynamic_mw",
    "glitch": "glitch_mw",
    "leakage": "leakage_mw",
    "energy": "energy_pj_per_bit",
}
_OF_THE_ANALYSIS = (
    *("volume", "area_latency", "area_period", "useful_mw", "technology", "citation", "quoted_from", "texts"),
    *("stands_apart", "joined_from", "date", "revision", "qualifiers", "pareto_front", "front", "partial_sweep"),
)
"""The names that an analysis, a history or the page adds to a row's own."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: type[str] | type[int] | type[float]
    label: str
    unit: str = ""
    """`{area_unit}` stands for the row's own unit of area."""
    better: Literal["higher", "lower"] | None = None


class Columns(dict[str, Column]):
    """Built-in columns by name. An own metric can be looked up too, though it is no member."""

    def __missing__(self, name: str) -> Column:
        if not isinstance(name, OwnMetric):
            raise KeyError(name)
        defined = name.definition
        label = defined.label or name[0].upper() + name[1:].replace("_", " ")
        return Column(name, float, label, defined.unit, defined.better)


def is_reserved(name: str) -> bool:
    """Whether an own metric of this name could be taken for a built-in column."""
    taken = (*Row.__dataclass_fields__, *SHORT_NAMES, *_OF_THE_ANALYSIS)
    return name.lower() in taken or name.lower().startswith((PARAMETER_PREFIX, CLOCK_PREFIX))


def columns_of(row_type: type[Row]) -> Columns:
    """The fields that have a `Heading`, in order."""
    columns = Columns()
    for each in fields(row_type):
        arguments = get_args(each.type)
        if arguments and isinstance(heading := arguments[-1], Heading):
            kind = _kind(arguments[0])
            columns[each.name] = Column(each.name, kind, heading.label, heading.unit, heading.better)
    return columns


def _kind(annotation: object) -> type[str] | type[int] | type[float]:
    members = get_args(annotation)
    if float in members:
        return float
    return int if int in members else str


COLUMNS = columns_of(Row)
