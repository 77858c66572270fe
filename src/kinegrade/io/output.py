"""Outputs appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kinegrade.core.errors import KinegradeError, UsageError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise, before any long work, if an output would replace an input or has nowhere to go."""
    kept = {_identity(path) for path in inputs if path.exists()}
    for path in outputs:
        if path.exists() and _identity(path) in kept:
            raise UsageError(f"Writing {path} would replace an input. Choose another output.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if path.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UsageError(f"Cannot write {path}. Choose an output in a folder that you may write to.")


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of one file, whatever its links and letter case."""
    status = path.stat()
    return status.st_dev, status.st_ino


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
