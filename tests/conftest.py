import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def unavailable(why):
    """Skip, except under .ci/run, where everything must be there."""
    (pytest.fail if os.environ.get("KINEGRADE_TEST_ALL") else pytest.skip)(why)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and reference results, which the project may not contain."""
    folder = Path(os.environ.get("KINEGRADE_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        unavailable(f"No reference data at {folder}: set KINEGRADE_TEST_DATA.")
    return folder
