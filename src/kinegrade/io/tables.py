"""The one reader of CSV, TSV and xlsx tables, gzipped or not, and the writer of results."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import UsageError
from kinegrade.io.cells import BLANKS, decimal_mark, inert, parse_number, plain_name, shown
from kinegrade.io.output import whole_file

KEYPOINT_COLUMNS = ("time_s", "point", "x", "y")
COHORT_COLUMNS = ("recording", "path")
SEPARATORS = ",;\t|"
HEAD_ROWS, HEAD_CHARACTERS = 100, 131_000  # where the header and the decimal mark are looked for
CHUNK_CELLS = 1_000_000

MAX_BYTES = 2_000_000_000
MAX_CELLS = 200_000_000
MAX_COLUMNS = 5_000
MAX_PACKING = 200  # real tables shrink 3 to 30 times under gzip, and padding 1,000 times

NotANumber = Callable[[int, str, str], None]  # is given the row, the column and what is wrong


class _Header(NamedTuple):
    row: int  # counted from 1, as a spreadsheet does
    names: list[str]
    separator: str
    below: list[list[str]]  # the first rows under it

    @property
    def width(self) -> int:
        return max(map(len, [self.names, *self.below]))


def table_kind(path: Path) -> Literal["keypoints", "cohort"] | None:
    """What a table holds, by its header alone. A file that cannot be opened raises a `UsageError`."""
    wanted = KEYPOINT_COLUMNS + COHORT_COLUMNS
    with _opened(path, wanted, HEAD_ROWS) as text:
        names = set(_find_header(text, wanted).names)
    if len(names & set(KEYPOINT_COLUMNS)) >= 3:  # with one column amiss, the reader says which
        return "keypoints"
    return "cohort" if names >= set(COHORT_COLUMNS) else None


def read_table(
    path: Path,
    required: Sequence[str],
    numeric: Container[str] = (),
    columns: Mapping[str, str] | None = None,
    optional: Sequence[str] = (),
    not_a_number: NotANumber | None = None,
) -> pd.DataFrame:
    """The rows that are not empty, indexed by their row numbers in the file, under `plain_name` headers.

    `numeric` columns are floats, NaN where blank. The others are categories of stripped text.
    `columns` gives the user's name for some of ours; it applies where the table has that name.
    `optional` names help to find the header. `attrs["typed"]` has each column's header as it was typed.
    With `not_a_number`, such a cell is reported there and reads as NaN, instead of raising.
    """
    renames = {plain_name(name): plain_name(theirs) for name, theirs in (columns or {}).items()}
    if "recording" in renames.values():  # it may stand for the subject too, and stays the recording
        renames = {"recording": "recording"} | renames
    ours = {theirs: name for name, theirs in reversed(renames.items())}
    wanted = [*required, *optional, *ours]
    with _opened(path, wanted) as text:
        header = _find_header(text, wanted)
        # One column may have two of our names, as REDCap's record_id is often recording and subject.
        copies = {
            name: ours[theirs]
            for name, theirs in renames.items()
            if theirs in header.names and ours[theirs] != name
        }
        header = header._replace(names=[ours.get(name, name) for name in header.names])
        _check_header(path, header, [name for name in required if name not in copies], required or optional)
        text.seek(0)
        *_, typed = islice(csv.reader(text, delimiter=header.separator, skipinitialspace=True), header.row)
        try:
            chunks = list(_chunks(path, text, header, numeric, not_a_number or partial(_stop, path)))
        except pd.errors.ParserError as error:
            if long := re.search(r"fields in line (\d+)", str(error)):
                raise _too_many_cells(path, header.row + int(long[1])) from error
            raise UsageError(
                f'{path} has a quote (") that is never closed. Close it or delete it.'
            ) from error
    cells = {
        name: (np.concatenate if name in numeric else pd.api.types.union_categoricals)(
            [chunk.pop(name) for chunk in chunks]
        )
        for name in list(chunks[0])
    }
    cells |= {name: cells[original].copy() for name, original in copies.items()}
    table = pd.DataFrame(cells, np.concatenate([chunk.index for chunk in chunks]), copy=False)
    table.attrs["typed"] = dict(zip(header.names, map(str.strip, typed), strict=True))
    table.attrs["typed"] |= {name: table.attrs["typed"][original] for name, original in copies.items()}
    return table


def write_table(table: pd.DataFrame, path: Path) -> None:
    """CSV in which no text can run as a formula."""

    def safe(cell: object) -> object:
        return inert(str(cell)) if isinstance(cell, str | Path) else cell

    cells = pd.DataFrame(np.frompyfunc(safe, 1, 1)(table.to_numpy(object)), columns=table.columns.map(safe))
    with whole_file(path) as draft:
        cells.to_csv(draft, index=False, errors="backslashreplace")


def row_error(path: Path, row: int, problem: str) -> UsageError:
    return UsageError(f"{path}, row {row}: {problem}")


class _Unpacked(gzip.GzipFile):
    """Stops as soon as the file proves to be a bomb."""

    def __init__(self, path: Path, packed: io.BufferedReader) -> None:
        super().__init__(fileobj=packed)
        self.path, self.packed = path, packed

    def read1(self, size: int = -1) -> bytes:
        if self.tell() > min(MAX_BYTES, MAX_PACKING * self.packed.tell()):
            raise UsageError(
                f"{self.path} unpacks to more than {MAX_BYTES / 1e9:g} GB or {MAX_PACKING} times its size. "
                "Unpack it yourself, and split it if it is that large."
            )
        return super().read1(size)


@contextmanager
def _opened(path: Path, wanted: Sequence[str], max_rows: int | None = None) -> Iterator[TextIO]:
    """The table as text. Failures while it is read become messages too."""
    name = path.name.lower()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES / 1e9:g} GB. Split it.")
        with path.open("rb") as file:
            content = _Unpacked(path, file) if name.endswith(".gz") else file
            if name.removesuffix(".gz").endswith(".xlsx"):
                from kinegrade.io.xlsx import sheet_as_csv  # openpyxl is slow to import

                def has_header(rows: Iterable[list[str]]) -> bool:
                    return any(_score(row, wanted) >= 2 for row in islice(rows, HEAD_ROWS))

                yield sheet_as_csv(path, b"".join(iter(content.read1, b"")), has_header, max_rows)
            else:
                with io.TextIOWrapper(content, "utf-8-sig") as text:
                    yield text
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(
            f"{path} is cut short or is not gzipped. Copy it again, or correct its name."
        ) from error
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def _score(row: list[str], wanted: Sequence[str]) -> int:
    return len({plain_name(cell) for cell in row[:MAX_COLUMNS]} & set(wanted))


def _find_header(text: TextIO, wanted: Sequence[str]) -> _Header:
    """The row and separator that give most of the wanted names, and after that the most cells."""
    head = text.read(HEAD_CHARACTERS)
    best, best_fit = _Header(0, [], ",", []), (0, 0)
    for separator in SEPARATORS:
        rows = list(
            islice(csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True), HEAD_ROWS)
        )
        for index, row in enumerate(rows):
            if (fit := (_score(row, wanted), sum(map(bool, row)))) > best_fit:
                best, best_fit = (
                    _Header(index + 1, list(map(plain_name, row)), separator, rows[index + 1 :]),
                    fit,
                )
            if fit[0] == len(wanted):
                return best
    return best


def _check_header(path: Path, header: _Header, required: Sequence[str], usual: Sequence[str]) -> None:
    names = pd.Index([name for name in header.names if name])
    if names.empty:
        raise UsageError(f"{path} is empty. It needs a header with the columns {', '.join(usual)}.")
    if header.width > MAX_COLUMNS:
        raise UsageError(f"{path} has more than {MAX_COLUMNS:,} columns. Delete the empty or unneeded ones.")
    if lacking := [name for name in required if name not in names]:
        found = ", ".join(map(shown, names[:8])) + " ..." * (len(names) > 8)
        problem = f"the header lacks {', '.join(lacking)}. It has {found}. Add or rename columns."
        raise row_error(path, header.row, problem)
    if names.has_duplicates:
        problem = f"the column {shown(names[names.duplicated()][0])} appears twice. Rename or delete one."
        raise row_error(path, header.row, problem)


def _chunks(
    path: Path, text: TextIO, header: _Header, numeric: Container[str], not_a_number: NotANumber
) -> Iterator[pd.DataFrame]:
    """Parse piece by piece, so that text is never held for more than a piece of the numbers."""
    named = {column: name for column, name in enumerate(header.names) if name}
    numbers = {column for column, name in named.items() if name in numeric}
    decimal = decimal_mark(
        cell for row in header.below for column, cell in enumerate(row) if column in numbers
    )
    width = header.width + 1  # a spare column catches cells past the header
    pieces = pd.read_csv(
        text,
        sep=header.separator,
        decimal=decimal,
        names=range(width),
        index_col=False,
        dtype=dict.fromkeys(set(range(width)) - numbers, object),  # "category" would read 007 as 7
        na_values=dict.fromkeys(numbers, BLANKS),
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,  # keeps the row numbers true
        chunksize=max(1, CHUNK_CELLS // width),
        low_memory=False,
    )
    for piece in pieces:
        piece.index += header.row + 1
        if len(piece) and (piece.index[-1] - header.row) * (width - 1) > MAX_CELLS:
            raise UsageError(f"{path} has more than {MAX_CELLS:,} cells. Split it.")
        for column in range(max(named) + 1, width):
            if (stray := _text(piece[column]) != "").any():
                raise _too_many_cells(path, piece.index[stray.argmax()])
        columns = {
            name: _numbers(name, piece[column], decimal, not_a_number)
            if column in numbers
            else _text(piece[column])
            for column, name in named.items()
        }
        filled = [~np.isnan(cells) if name in numeric else cells != "" for name, cells in columns.items()]
        yield pd.DataFrame(columns, piece.index)[np.any(filled, axis=0)]


def _text(cells: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(cells)
    return pd.Categorical(distinct.astype(str).str.strip("\0").str.strip())[codes]


def _numbers(name: str, cells: pd.Series, decimal: str, not_a_number: NotANumber) -> Floats:
    if cells.dtype.kind in "fiu":
        return cells.to_numpy(float)
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells.tolist()):
        try:
            values[index] = parse_number(str(cell), decimal)
        except UsageError as error:
            not_a_number(cells.index[index], name, str(error))
    return values


def _stop(path: Path, row: int, name: str, problem: str) -> None:
    raise row_error(path, row, f"{name} {problem}") from None


def _too_many_cells(path: Path, row: int) -> UsageError:
    problem = "it has more cells than the header. Name the column, or quote cells that hold the separator."
    return row_error(path, row, problem)
