"""Everything that is wrong with a user's tables, reported at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.core.wording import first_few
from kinegrade.io.cells import shown

SHOWN_PER_TABLE, ROWS_SHOWN = 50, 20


class Problems:
    def __init__(self) -> None:
        self._by_table: dict[Path, list[tuple[int, str]]] = defaultdict(list)
        self._messages: list[str] = []

    def add(self, table: Path, row: int, problem: str) -> None:
        self.add_rows(table, [row], problem)

    def add_rows(self, table: Path, rows: Sequence[int], problem: str) -> None:
        self._by_table[table].append((rows[0], f"{first_few(rows, ROWS_SHOWN, 'row {}')}: {problem}"))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keep a `UsageError` from the block for later, so that other tables are still checked."""
        try:
            yield
        except UsageError as error:
            self._messages.append(str(error))

    def check_filled(self, table: Path, cells: pd.Series) -> None:
        for row in cells.index[cells == ""]:
            self.add(table, row, f"{cells.name} is blank. Fill it in, or delete the row.")

    def check_unique(self, table: Path, ids: pd.Series) -> None:
        first_rows: dict[str, int] = {}
        for row, name in ids.items():
            if name and (first := first_rows.setdefault(name, row)) != row:
                self.add(
                    table, row, f"{ids.name} {shown(name)} is also in row {first}. Give each its own name."
                )

    def raise_any(self, *advice: str) -> None:
        messages = []
        for table, problems in self._by_table.items():
            lines = [line for _, line in sorted(problems, key=lambda each: each[0])]
            more = [f"and {len(lines) - SHOWN_PER_TABLE:,} more"] * (len(lines) > SHOWN_PER_TABLE)
            messages.append(
                "\n  ".join([f"{table} needs correcting:", *lines[:SHOWN_PER_TABLE], *more, *advice])
            )
        if messages or self._messages:
            raise UsageError("\n".join(messages + self._messages))
