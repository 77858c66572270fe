"""Where a verb that reads a cohort and writes one file may write."""

from collections.abc import Sequence
from pathlib import Path

from kinegrade.io.cohort import cohort_table, recordings_in
from kinegrade.io.output import check_outputs
from kinegrade.io.problems import Problems
from kinegrade.workflows.dataset import Sources
from kinegrade.workflows.motions import KEPT_FOLDER


def keypoints_beside(
    output: str | Path | None, cohort: str | Path, sources: Sources, others: Sequence[Path] = ()
) -> Path | None:
    """The folder for tracked keypoints. Raises a `UsageError` if the output would replace an input."""
    if output is None:
        return None
    output, cohort = Path(output), Path(cohort)
    inputs = [cohort, *others, *(Path(t) for t in (sources.get("features"), sources.get("ratings")) if t)]
    if output.exists() and sources.get("exam"):
        ignored = Problems()  # loading the cohort reports them
        table = cohort_table(cohort, ["recording", "path"], sources.get("columns"), ignored)
        inputs += [each.path for each in recordings_in(cohort, table, ignored)]
    check_outputs([output], inputs)
    return output.parent / KEPT_FOLDER
