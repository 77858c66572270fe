"""Outputs appear whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kinegrade.core.errors import KinegradeError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a hidden path with the same ending to write to; it becomes `path` if the block succeeds."""
    draft = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise KinegradeError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another output."
        ) from error
