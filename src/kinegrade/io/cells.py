"""Names, numbers, times and sides as people type them. What cannot be read raises a `UsageError`."""

import math
import re
from collections.abc import Iterable

from kinegrade.core.errors import UsageError
from kinegrade.core.skeleton import Side

BLANKS = frozenset({"", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"})
SIDE_WORDS: dict[str, Side | None] = {
    "left": "left",
    "l": "left",
    "right": "right",
    "r": "right",
    "both": None,
}

_BLANKS_IN_LOWER_CASE = {blank.lower() for blank in BLANKS}
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")


def plain_name(text: str) -> str:
    """`Time (s)` becomes `time_s`, and `Left Heel` becomes `left_heel`."""
    return re.sub(r"[\s_()\[\].-]+", "_", text.lower()).strip("_")


def shown(text: str) -> str:
    """A cell, quoted and cut short for a message."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS_IN_LOWER_CASE


def decimal_mark(numbers: Iterable[str]) -> str:
    """A comma, if some of these numbers can only have a decimal comma and none can only have a point."""
    clear = (number for number in map(str.strip, numbers) if not _MAYBE_THOUSANDS.fullmatch(number))
    marks = {found[1] for number in clear if (found := re.search(r"([.,])\d+$", number))}
    return "," if marks == {","} else "."


def parse_number(text: str, decimal: str = ".") -> float:
    """NaN for a blank. Either decimal mark is read; `decimal` settles a number such as 1.234."""
    if is_blank(text):
        return math.nan
    number = text.strip().replace("\N{MINUS SIGN}", "-")
    if unclear := _MAYBE_THOUSANDS.fullmatch(number):
        if unclear[1] != decimal:
            raise UsageError(
                f"{shown(text)} could mean {number.replace(unclear[1], decimal)} or "
                f"{number.replace(unclear[1], '')}. Write the one you mean."
            )
    elif grouped := _THOUSANDS.fullmatch(number):
        number = number.replace(grouped[1], "")
    try:
        return float(number.replace(",", ".").replace("_", "?"))  # Python alone would read 1_0 as 10
    except ValueError:
        raise UsageError(f"{shown(text)} is not a number. Correct it, or leave it blank.") from None


def parse_time_s(text: str) -> float:
    """Seconds from `90`, `90.5 s`, `1:30` or `0:01:30`."""
    if clock := _CLOCK.fullmatch(text.strip()):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        time_s = 3600 * hours + 60 * minutes + seconds
    else:
        number = re.fullmatch(r"([.,]?\d[\d.,e+-]*)\s*s?", text.strip().lower())
        time_s = parse_number(number[1]) if number else math.nan
    if not math.isfinite(time_s):
        raise UsageError(f"{shown(text)} is not a time. Give seconds from the start, such as 90, or 1:30.")
    return time_s


def parse_side(text: str) -> Side | None:
    word = text.strip().lower()
    if word not in SIDE_WORDS and not is_blank(word):
        raise UsageError(f"{shown(text)} is not a side. Write left or right, or leave it blank.")
    return SIDE_WORDS.get(word)


def parse_track(text: str) -> str:
    """Tracks are text, but a column with gaps often comes back from pandas with 1 as 1.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Signed numbers stay as they are."""
    text = re.sub(r"\r\n?", "\n", text)  # a bare return would start a new row
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-][\d.,]*", text)
    return f"'{text}" if runs else text
