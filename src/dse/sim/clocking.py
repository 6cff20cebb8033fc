"""Which ports are a design's clock and resets. Every simulation program has this in its job."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Clocking:
    clock: str | None = None
    reset: str | None = None
    reset_level: int = 1
    """The value that asserts `reset`."""
    other_resets: dict[str, int] = field(default_factory=dict)
    """The value that asserts each further reset port."""

    @property
    def resets(self) -> dict[str, int]:
        """Every reset port, with the value that asserts it."""
        if not self.reset:
            return {}
        return {self.reset: self.reset_level, **self.other_resets}
