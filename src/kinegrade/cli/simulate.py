"""The command `simulate`."""

from typing import Annotated

from typer import Option

import kinegrade
from kinegrade.cli import options
from kinegrade.cli.console import progress_bar


def simulate(
    output: options.Folder,
    exam: Annotated[str, Option(metavar="gait|tapping", help="The exam to simulate.")] = "gait",
    subjects: Annotated[int, Option(metavar="N", help="How many subjects.")] = 30,
    sites: Annotated[int, Option(metavar="N", help="Sites, each with its own camera and case mix.")] = 3,
    raters: Annotated[int, Option(metavar="N", help="Raters, each with their own bias.")] = 3,
    visits: Annotated[int, Option(metavar="N", help="Visits, each recorded off and on medication.")] = 2,
    seed: options.Seed = 0,
) -> None:
    """Write a simulated cohort with known severity, to try the other commands on."""
    from kinegrade.workflows.simulate import commands

    counts = {"subjects": subjects, "sites": sites, "raters": raters, "visits": visits}
    with progress_bar("Simulating") as progress:
        table = kinegrade.simulate(output, exam, **counts, seed=seed, progress=progress)
    print(f"Simulated cohort, not from patients: {table}\nTo try it:")
    for command in commands(output, exam, visits):
        print(f"  {command}")
