"""Cutting short the clock search of a design that cannot reach the front."""

from collections.abc import Callable
from dataclasses import replace

from dse.search.clock.base import Batches, Observation
from dse.search.space.base import Costs
from dse.search.space.screening import Outlook
from dse.study.goals import Goal


class Watch:
    """Follows a search step by step. Its first trial is a step, and so is the rest of each batch."""

    def __init__(self, goal: Goal, outlook: Outlook, rough_costs: Callable[[Observation], Costs]) -> None:
        self.goal = replace(goal, start=self._start)
        """The same goal, with a search that ends once it is hopeless."""
        self.steps: list[Costs | None] = []
        self.expected: Costs | None = None
        """Of a search that was cut short, the costs that its end would probably have had."""
        self._whole = goal
        self._outlook = outlook
        self._rough_costs = rough_costs

    def _start(self) -> Batches:
        history: list[Observation] = []
        batches = self._whole.start()
        batch = next(batches, None)
        while batch is not None:
            earlier = len(history)
            for step in filter(None, [batch] if history else [batch[:1], batch[1:]]):
                if history and self._is_hopeless(history):
                    return
                history += yield step
            try:
                batch = batches.send(history[earlier:])
            except StopIteration:
                return

    def _is_hopeless(self, history: list[Observation]) -> bool:
        best = self._whole.reports[0].pick(history)
        rough = self._rough_costs(best) if best else None
        if rough:
            self.expected = self._outlook.hopeless(len(self.steps), rough)
        self.steps.append(rough)
        return self.expected is not None
