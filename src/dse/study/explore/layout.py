"""Between the labels of a design, which are its values as text, and a point of the search's space."""

import math
from collections.abc import Iterable, Mapping

from dse.analysis.parameters import as_number
from dse.model.design import Value
from dse.search.space.base import Axis, Point

Labels = Mapping[str, str]

# No parameter's name has a space.
ARCHITECTURE = "the architecture"
CONSTRAINT = "the constraint"
REPEAT = "the repeat"

ABSENT = ""


def label(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class Layout:
    """An axis for each name that has several labels. The order in which they come makes no difference."""

    def __init__(self, taken: Mapping[str, Iterable[str]]) -> None:
        self._fixed: dict[str, str] = {}
        self._labels: dict[str, list[str]] = {}
        axes = []
        for name in sorted(taken):
            labels = sorted(set(taken[name]))
            if len(labels) == 1:
                self._fixed[name] = labels[0]
                continue
            numbers = _numbers(labels)
            labels.sort(key=lambda text: -math.inf if (number := numbers[text]) is None else number)
            self._labels[name] = labels
            axes.append(Axis(tuple(numbers[text] for text in labels)))
        self.axes = tuple(axes)
        self._indices = {name: {text: n for n, text in enumerate(labels)} for name, labels in self._labels.items()}

    def point(self, labels: Labels) -> Point:
        return tuple(indices[labels.get(name, ABSENT)] for name, indices in self._indices.items())

    def labels(self, point: Point) -> dict[str, str]:
        varied = zip(self._labels.items(), point, strict=True)
        return self._fixed | {name: labels[index] for (name, labels), index in varied}


def _numbers(labels: list[str]) -> dict[str, float | None]:
    """The number that each label stands for, or None for all if any of them is a word."""
    numbers = {text: as_number(text) for text in labels}
    if any(number is None for text, number in numbers.items() if text != ABSENT):
        return dict.fromkeys(labels)
    return numbers
