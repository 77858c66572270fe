"""From the user's files, folders and cohort tables to a list of named recordings."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from kinegrade.core.cohort import Recording
from kinegrade.core.errors import UsageError
from kinegrade.core.wording import first_few
from kinegrade.io.cohort import read_cohort
from kinegrade.io.tables import table_kind

log = logging.getLogger(__name__)

TABLE_ENDING = re.compile(r"\.(csv|tsv|txt|xlsx)(\.gz)?$", re.IGNORECASE)
VIDEO_ENDING = re.compile(r"\.(mp4|mov|m4v|webm|mkv|avi|3gp|mts|m2ts|mpe?g|wmv)$", re.IGNORECASE)
OVERLAY_ENDING = ".overlay.mp4"
KEPT_ENDING = ".tracked.csv.gz"
MAX_STEM_BYTES = 150
NAMES_SHOWN = 5


def is_table(path: Path) -> bool:
    return bool(TABLE_ENDING.search(path.name))


def find_recordings(inputs: Sequence[Path], exam: str, columns: Mapping[str, str] | None) -> list[Recording]:
    """The recordings of this exam, each with a name of its own."""
    listed: list[Recording] = []
    files: list[Path] = []
    for path in inputs:
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}. Check the path.")
        if path.is_dir():
            files += _in_folder(path)
        elif (kind := _kind(path)) == "cohort" or (columns and is_table(path) and kind is None):
            recordings = read_cohort(path, columns).recordings
            listed += compress(recordings, of_exam(recordings, exam, path))
        else:
            files.append(path)
    once = list(dict.fromkeys(path.absolute() for path in files))
    return _named_apart([*listed, *(Recording(_without_endings(path), path) for path in once)])


def of_exam(recordings: Sequence[Recording], exam: str, table: Path) -> list[bool]:
    """For each row of a cohort table, whether it is of this exam or names none."""
    chosen = [recording.exam in (None, exam) for recording in recordings]
    others = first_few(sorted({each.exam for each in recordings if each.exam} - {exam}), NAMES_SHOWN)
    if not any(chosen):
        raise UsageError(f"{table} has no row whose exam is {exam}, only {others}. Check --exam.")
    if others:
        log.warning("Passed over %d rows of %s whose exam is %s", chosen.count(False), table, others)
    return chosen


def file_stems(recordings: Sequence[Recording]) -> list[str]:
    """For each recording, a name for its outputs that any file system accepts and keeps apart."""
    taken, stems = Counter(["index"]), []
    for recording in recordings:
        safe = re.sub(r"[^\w.-]+", "_", recording.name).strip(".-")
        stem = safe.encode()[:MAX_STEM_BYTES].decode(errors="ignore") or "recording"
        taken[stem.casefold()] += 1
        stems.append(stem if (count := taken[stem.casefold()]) == 1 else f"{stem}~{count}")
    return stems


def _kind(path: Path) -> str | None:
    if not is_table(path):
        return "video" if VIDEO_ENDING.search(path.name) else None
    try:
        return table_kind(path)
    except UsageError:
        return "keypoints"  # so that it is refused with its cause, not passed over


def _in_folder(folder: Path) -> list[Path]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
        and not path.name.endswith((OVERLAY_ENDING, KEPT_ENDING, ".html"))  # our own outputs
    ]
    is_recording = {path: _kind(path) in ("video", "keypoints") for path in paths}
    if not any(is_recording.values()):
        raise UsageError(f"{folder} holds no videos or keypoint tables. Check the path.")
    if others := [path.name for path, wanted in is_recording.items() if not wanted]:
        log.warning(
            "Passed over in %s, as neither videos nor keypoint tables: %s",
            folder,
            first_few(others, NAMES_SHOWN),
        )
    return [path for path, wanted in is_recording.items() if wanted]


def _without_endings(path: Path) -> str:
    return TABLE_ENDING.sub("", path.name) if is_table(path) else path.stem


def _named_apart(recordings: list[Recording]) -> list[Recording]:
    """Put folders before names that repeat, as many as it takes. In one folder, keep the ending instead."""
    in_folder = Counter((each.path.parent, each.name) for each in recordings)
    names = [
        each.path.name if in_folder[each.path.parent, each.name] > 1 else each.name for each in recordings
    ]
    folders = [list(each.path.absolute().parent.parts[1:]) for each in recordings]
    while repeated := {name for name, count in Counter(names).items() if count > 1}:
        for index, name in enumerate(names):
            if name in repeated:
                if not folders[index]:
                    raise UsageError(f"{recordings[index].path} is given twice. Give each recording once.")
                names[index] = f"{folders[index].pop()}/{name}"
    return [replace(each, name=name) for each, name in zip(recordings, names, strict=True)]
