"""The verb `compare`: paired changes between medication states or visits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kinegrade.core.errors import UsageError
from kinegrade.core.findings import Measure
from kinegrade.core.scale import UPDRS, Scale
from kinegrade.evaluation.changes import Comparison
from kinegrade.evaluation.pairing import FACTORS, MATCHED, compare_results
from kinegrade.exams.registry import EXAMS
from kinegrade.io.cells import plain_name, shown
from kinegrade.io.grades import Coding, Listed
from kinegrade.io.output import check_outputs
from kinegrade.io.results import read_results
from kinegrade.io.tables import write_table
from kinegrade.report.comparison import changes_table, summary_table, write_comparison

REPORT_NAME, CHANGES_NAME, SUMMARY_NAME = "comparison.html", "changes.csv", "summary.csv"
GRADES = (
    Measure("grade", "Grade", "", "The grade in the results.", better="lower"),
    Measure(
        "expected_grade", "Expected grade", "", "Grades weighted by their probabilities.", better="lower"
    ),
    Measure("cohort_grade", "Cohort's grade", "", "The grade in the cohort table.", better="lower"),
)


def compare(
    results: str | Path,
    by: str,
    *,
    output: str | Path | None = None,
    baseline: str | int | None = None,
    cohort: str | Path | None = None,
    measures: Sequence[str] = (),
    ignore: Sequence[str] = (),
    scale: Scale | Listed | None = None,
    merge: Listed = (),
    missing: Listed = (),
    columns: Mapping[str, str] | None = None,
) -> Comparison:
    """How each measure and the grade changed within subjects, `by` "medication" or "visit".

    `results` is a table from `assess` or `predict`, or the folder that `assess` wrote. With `output`, writes
    a report and two tables there. The other options are those of `kinegrade compare`.
    Raises `UsageError` if the call or a table is wrong, or if no subject has a pair.
    """
    path, cohort, by = Path(results), Path(cohort) if cohort else None, plain_name(by)
    path = path / "results.csv" if path.is_dir() else path
    named, ignore = list(dict.fromkeys(map(plain_name, measures))), list(map(plain_name, ignore))
    if by not in FACTORS:
        raise UsageError(f"Cannot compare by {shown(by)}. Choose {' or '.join(FACTORS)}.")
    if not set(ignore) <= set(MATCHED) - {by}:
        raise UsageError(f"--ignore takes {', '.join(name for name in MATCHED if name != by)}.")
    if output is not None:
        outputs = [Path(output) / name for name in (REPORT_NAME, CHANGES_NAME, SUMMARY_NAME)]
        check_outputs(outputs, [path, cohort or path])

    known = [*GRADES, *(measure for exam in EXAMS.values() for measure in exam.measures)]
    wanted = named or list(dict.fromkeys(measure.name for measure in known))
    table = read_results(path, wanted, Coding.of(scale or UPDRS, merge, missing), cohort, columns)
    given = list(table.select_dtypes("number"))
    if lacking := [name for name in named if name not in given]:
        raise UsageError(f"{path} has no column of numbers named {shown(lacking[0])}. Check --measure.")
    if not given:
        raise UsageError(f"{path} has no grade and no exam's measures. Name its columns with --measure.")
    table["exam"] = table["exam"].str.lower()
    by_exam = {exam: _measures(exam, given, bool(named)) for exam in table["exam"].unique()}
    comparison = compare_results(table, by_exam, by, None if baseline is None else str(baseline), ignore)
    if output is None:
        return comparison
    report, changes, summary = outputs
    write_table(changes_table(comparison), changes)
    write_table(summary_table(comparison), summary)
    write_comparison(comparison, report)
    return replace(comparison, report=report)


def _measures(exam: str, columns: list[str], named: bool) -> list[Measure]:
    """The definitions of these columns. Of a user's own column nothing is known, so it never "improves"."""
    exams = [EXAMS[exam]] if exam in EXAMS else EXAMS.values()
    known = {each.name: each for each in (*GRADES, *(each for one in exams for each in one.measures))}
    names = columns if named else [name for name in known if name in columns]
    return [known.get(name, Measure(name, name, "", "")) for name in names]
