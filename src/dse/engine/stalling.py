"""Telling from a tool's log that it has stopped converging."""

import re
from dataclasses import dataclass

from dse.model.status import Status


@dataclass(frozen=True)
class Stall:
    """It goes by the tool's own counts and not by time, so every machine gives up on the same runs."""

    progress: str
    """A log pattern with two groups: the steps that have been taken, and the items that are left."""
    window: int
    """Of steps."""
    least_gain: float
    """Within a window, the tool must clear this many items a step."""
    least_share: float
    """Or else this share of those that are left, which is fewer near the end."""
    status: Status
    message: str
    """With the field {left}."""

    def found_in(self, log: str) -> str | None:
        """The message for the first window that gains too little."""
        fewest: list[tuple[int, int]] = []
        start = 0
        for match in re.finditer(self.progress, log, re.MULTILINE):
            steps, left = int(match[1]), int(match[2])
            if fewest and steps < fewest[-1][0]:  # the tool has begun another pass
                fewest, start = [], 0
            fewest.append((steps, min(left, fewest[-1][1]) if fewest else left))
            if steps - fewest[0][0] < self.window:
                continue
            while steps - fewest[start + 1][0] >= self.window:
                start += 1
            before, now = fewest[start][1], fewest[-1][1]
            if before - now < min(self.least_gain * self.window, self.least_share * before):
                return self.message.format(left=f"{now:,}")
        return None
