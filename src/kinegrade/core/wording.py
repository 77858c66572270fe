"""Phrases that messages share."""

from collections.abc import Sequence


def first_few(items: Sequence[object], most: int, form: str = "{}") -> str:
    """`a, b and 3 more`. Only those shown are put in `form`, since there may be a million."""
    more = f" and {len(items) - most:,} more" * (len(items) > most)
    return ", ".join(map(form.format, items[:most])) + more
