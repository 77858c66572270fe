"""The command line: a thin door to the library."""

import logging
import sys

from kinegrade.cli.app import app
from kinegrade.core.errors import KinegradeError, UsageError

EXIT_FAILED, EXIT_USAGE = 1, 2


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kinegrade").setLevel(logging.INFO)
    try:
        app(prog_name="kinegrade")
    except KinegradeError as error:
        print(f"kinegrade: {error}", file=sys.stderr)
        sys.exit(EXIT_USAGE if isinstance(error, UsageError) else EXIT_FAILED)
