"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kinegrade.core.errors import UsageError
from kinegrade.io.cells import parse_time_s

Start = Annotated[
    float | None, Option(parser=parse_time_s, metavar="TIME", help="Start here: seconds, or m:ss.")
]
End = Annotated[float | None, Option(parser=parse_time_s, metavar="TIME", help="End here.")]
Skeleton = Annotated[str | None, Option(metavar="NAME", help="For numbered keypoints, such as body25.")]
Units = Annotated[Literal["px", "mm", "m"], Option(help="The units of keypoint tables.")]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Json = Annotated[bool, Option("--json", help="Print the results as lines of JSON.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]

Cohort = Annotated[Path, Argument(help="The cohort table: recording, subject, and path or grade.")]
Exam = Annotated[str | None, Option(metavar="gait|tapping", help="Measure this exam in the cohort's files.")]
Features = Annotated[Path | None, Option(metavar="TABLE", help="Predictors, in place of an exam's measures.")]
Ratings = Annotated[Path | None, Option(metavar="TABLE", help="Each rater's grades.")]
Item = Annotated[
    str | None, Option(metavar="NAME", help="The item of the ratings to use, if there are several.")
]
Condition = Annotated[str | None, Option(metavar="NAME", help="The condition of the ratings to use.")]
Consensus = Annotated[
    str | None, Option(metavar="METHOD", help="Take the true grade from the ratings by this method.")
]
Scale = Annotated[
    str | None, Option(metavar="NAME|LIST", help="updrs, house-brackmann, or a list such as 0,1,2,3.")
]
Merge = Annotated[list[str] | None, Option(metavar="A=B", help="Count grade A as B. Repeatable.")]
Missing = Annotated[list[str] | None, Option(metavar="CODES", help="Codes for 'not scored', such as 7,8.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="OURS=YOURS",
        help="Your name for a column, as in recording=record_id. Repeatable.",
    ),
]
Predictors = Annotated[
    list[str] | None,
    Option("--predictor", metavar="COLUMN", help="A column of the cohort to learn from too. Repeatable."),
]
Grades = Annotated[
    list[str] | None,
    Option(metavar="COLUMNS", help="The ratings' columns that hold grades, if not all do: 'q1,q2' or 'q*'."),
]
Decide = Annotated[
    Literal["median", "most-probable", "frequency"], Option(help="How probabilities become a grade.")
]
Targets = Annotated[
    Literal["vote", "soft"], Option(help="Learn from each recording's one grade, or from every rater's.")
]


def listed(values: list[str] | None) -> list[str]:
    """The items of an option that may be repeated, or hold several with commas between."""
    return [item for value in values or () for item in value.split(",")]


def column_names(pairs: list[str] | None) -> dict[str, str]:
    """The user's name for each of our columns, from `--column`."""
    split = [pair.partition("=") for pair in pairs or ()]
    if not all(ours and theirs for ours, _, theirs in split):
        raise UsageError("Give --column as OURS=YOURS, as in --column recording=record_id.")
    return {ours: theirs for ours, _, theirs in split}
