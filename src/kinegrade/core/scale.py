"""Ordered grades."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """The grades from best to worst. Models and metrics are given it: small samples often lack a grade."""

    name: str
    grades: tuple[int, ...]
    labels: tuple[str, ...]

    def label(self, grade: int) -> str:
        return self.labels[self.grades.index(grade)]


UPDRS = Scale("updrs", (0, 1, 2, 3, 4), ("0", "1", "2", "3", "4"))
HOUSE_BRACKMANN = Scale("house-brackmann", (1, 2, 3, 4, 5, 6), ("I", "II", "III", "IV", "V", "VI"))
SCALES = {scale.name: scale for scale in (UPDRS, HOUSE_BRACKMANN)}
