"""Scales and grades as users type them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import SCALES, Scale
from kinegrade.io.cells import is_blank, shown

ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
MAX_GRADES = 21

Listed = str | Iterable[str | int]  # "7,8" or [7, 8]


@dataclass(frozen=True)
class Coding:
    """How a study writes its grades: the scale, the grades to join, and the codes for "not scored"."""

    scale: Scale  # after joining
    grade_by_word: dict[str, int | None]

    @classmethod
    def of(cls, scale: Scale | Listed, merge: Listed = (), missing: Listed = ()) -> Self:
        """`scale` is a name or a list of numbers or words, best first. `merge` holds texts such as `4=3`."""
        whole = scale if isinstance(scale, Scale) else _scale(scale)
        words: dict[str, int | None] = {str(grade): grade for grade in whole.grades}
        words |= {_word(label): grade for label, grade in zip(whole.labels, whole.grades, strict=True)}
        unjoined, joins = cls(whole, words), {}
        for rule in _items(merge):
            try:
                source, target = map(unjoined.parse, rule.split("="))
            except (UsageError, ValueError):
                source = target = None
            if source is None or target is None or source == target or source in joins:
                raise UsageError(f"Cannot merge {shown(rule)}. Name two grades of the scale, as in 4=3.")
            joins[source] = target
        joined = [joins.get(grade, grade) for grade in whole.grades]
        if joined != sorted(joined) or set(joined) & set(joins) or len(set(joined)) < 2:
            raise UsageError("Merge neighbouring grades into one that stays, and keep at least two grades.")
        kept = tuple(dict.fromkeys(joined))
        labels = tuple(map(whole.label, kept))
        return cls(
            Scale(",".join(labels), kept, labels) if joins else whole,
            {word: joined[whole.grades.index(grade)] for word, grade in words.items() if grade is not None}
            | dict.fromkeys(map(_word, _items(missing))),
        )

    def parse(self, text: str) -> int | None:
        """The grade for `2`, `2.0` or `II`; None for a blank or a code for "not scored"."""
        if _word(text) in self.grade_by_word:
            return self.grade_by_word[_word(text)]
        if is_blank(text):
            return None
        raise UsageError(
            f"{shown(text)} is not on the scale {', '.join(self.scale.labels)}. "
            "Correct it, or name it with --scale, --merge or --missing."
        )


def _scale(listed: Listed) -> Scale:
    labels = _items(listed)
    if len(labels) == 1 and labels[0].lower() in SCALES:
        return SCALES[labels[0].lower()]
    words = [_word(label) for label in labels]
    numbers = [int(word) for word in words if re.fullmatch(r"-?\d{1,9}", word)]
    grades = numbers or list(range(len(words)))
    if not 2 <= len(set(words)) == len(words) == len(grades) <= MAX_GRADES or grades != sorted(grades):
        raise UsageError(
            f"{shown(','.join(labels))} is not a scale. Give {' or '.join(SCALES)}, or 2 to {MAX_GRADES} "
            "whole numbers or words in rising order, such as 0,1,2,3."
        )
    return Scale(",".join(labels), tuple(grades), tuple(labels))


def _items(listed: Listed) -> list[str]:
    text = listed if isinstance(listed, str) else ",".join(map(str, listed))
    return [item.strip() for item in text.split(",") if item.strip()]


def _word(text: str) -> str:
    """One spelling for each way of typing a grade."""
    word = text.strip().lower()
    if word in ROMAN:
        return str(ROMAN.index(word) + 1)
    whole = re.fullmatch(r"\+?(-?\d{1,9})(?:[.,]0*)?", word)
    return str(int(whole[1])) if whole else word
