"""The ways to split a dataset that users can name."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Ints
from kinegrade.core.dataset import Dataset
from kinegrade.core.errors import UsageError
from kinegrade.io.cells import is_blank, shown
from kinegrade.stats.splits import Fold, site_folds, subject_folds

SPLITS = ("folds", "subject", "site")
DEFAULT_FOLDS = 10


class Split(NamedTuple):
    folds: list[Fold]
    description: str


def check_split(split: str, folds: int | None) -> None:
    if split not in SPLITS:
        raise UsageError(f"{shown(split)} is not a split. Choose from {', '.join(SPLITS)}.")
    if folds is not None and split != "folds":
        raise UsageError(f"--split {split} makes a fold of each {split}. Leave out --folds.")
    if folds is not None and folds < 2:
        raise UsageError("Cross-validation takes at least two folds. Raise --folds.")


def split_dataset(dataset: Dataset, split: str = "folds", folds: int | None = None, seed: int = 0) -> Split:
    check_split(split, folds)
    if split == "site":
        return _by_site(dataset)
    subjects = len(np.unique(dataset.subjects))
    count = subjects if split == "subject" else folds or DEFAULT_FOLDS
    return Split(
        subject_folds(dataset.subjects, dataset.grades, count, seed),
        f"{count} folds, grouped by subject and stratified by grade."
        if count < subjects
        else f"Each of the {subjects} subjects was left out in turn.",
    )


def sites_of(cohort: pd.DataFrame) -> dict[str, Ints]:
    """The rows of each site."""
    if "site" not in cohort:
        raise UsageError("The cohort has no site column. Add one, or name yours with --column site=NAME.")
    if len(unknown := cohort["recording"][cohort["site"].map(is_blank)]):
        raise UsageError(
            f"The site is blank for {len(unknown)} of the recordings, such as {shown(unknown.iloc[0])}. "
            "Fill it in, or split by subject."
        )
    sites = cohort.groupby("site").indices
    spellings: dict[str, str] = {}
    for site in sites:
        if (first := spellings.setdefault(site.casefold(), site)) != site:
            raise UsageError(
                f"The sites {shown(first)} and {shown(site)} differ only in case. Spell them alike."
            )
    return sites


def _by_site(dataset: Dataset) -> Split:
    cohort = dataset.cohort
    description = f"Each of the {len(sites_of(cohort))} sites was left out in turn."
    if travellers := (cohort.groupby("subject")["site"].nunique() > 1).sum():
        description += (
            f" Subjects seen at several sites ({travellers}) were left out with each of their sites."
        )
    return Split(site_folds(dataset.subjects, cohort["site"].to_numpy(str)), description)
