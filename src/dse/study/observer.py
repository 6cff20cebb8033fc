"""How a running study tells its caller of progress."""

from dse.model.row import Row


class Observer:
    """Ignores everything. Work is in arbitrary units, of which only the ratio means something."""

    def notice(self, message: str) -> None: ...

    def planned(self, rows: int) -> None: ...

    def work(self, done: float, left: float) -> None: ...

    def row(self, row: Row) -> None: ...
