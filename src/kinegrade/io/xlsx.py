"""An Excel sheet as CSV text, so that one parser reads every table."""

import csv
import datetime as dt
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from kinegrade.core.errors import UsageError

MAX_UNPACKED_MB = 50  # openpyxl reads a few megabytes a second
MAX_CELLS = 5_000_000  # empty ones too, since a tiny file can describe a vast sheet


def sheet_as_csv(
    path: Path, content: bytes, has_header: Callable[[Iterable[list[str]]], bool], max_rows: int | None
) -> io.StringIO:
    """The visible sheet that has the header, or else the first."""
    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_UNPACKED_MB * 1e6
        ):
            raise UsageError(f"{path} unpacks to more than {MAX_UNPACKED_MB} MB. Save the sheet as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts that hold no values
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = [sheet for sheet in visible if has_header(_rows(path, sheet))] or visible[:1]
            if len(sheets) > 1:
                names = ", ".join(sheet.title for sheet in sheets)
                raise UsageError(
                    f"{path} has such a table on several sheets: {names}. Keep one, or hide the rest."
                )
            text = io.StringIO(newline=None)
            csv.writer(text).writerows(islice(_rows(path, sheets[0]), max_rows))
    except UsageError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise UsageError(
            f"{path} is damaged, locked or not a workbook. Save it again as xlsx or CSV."
        ) from error
    text.seek(0)
    return text


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) or 1
        if cells > MAX_CELLS:
            raise UsageError(f"{path} has more than {MAX_CELLS:,} cells in a sheet. Save the sheet as CSV.")
        yield [_as_typed(cell) for cell in row]


def _as_typed(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case int() if set(cell.number_format) == {"0"}:  # an id shown as 007
            return str(value).zfill(len(cell.number_format))
        case dt.time() if "s" not in cell.number_format.lower():  # Excel stores a typed 1:30 as hours
            return f"{value.hour}:{value.minute:02}"
        case dt.datetime() if value.time() == dt.time():
            return str(value.date())
        case _:
            return str(value)
