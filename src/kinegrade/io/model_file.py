"""The model file: safetensors arrays named `group.name`, and one JSON text in its metadata.

It holds numbers and text only, so opening one runs no code.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kinegrade.core.errors import UsageError
from kinegrade.io.output import whole_file

FORMAT_VERSION = 1
KEY = "kinegrade"  # one key, since safetensors writes several in random order


@dataclass(frozen=True, eq=False)
class Contents:
    about: dict[str, Any]
    arrays: dict[str, dict[str, NDArray[Any]]]  # by group and name

    @property
    def tensors(self) -> dict[str, NDArray[Any]]:
        return {
            f"{group}.{name}": np.asarray(array, order="C")
            for group, arrays in self.arrays.items()
            for name, array in arrays.items()
        }

    @property
    def sha256(self) -> str:
        digest = hashlib.sha256(json.dumps(self.about).encode())
        for name, array in sorted(self.tensors.items()):
            digest.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
        return digest.hexdigest()


def write_model_file(contents: Contents, path: Path) -> None:
    header = {"format_version": FORMAT_VERSION, "sha256": contents.sha256, "model": contents.about}
    with whole_file(path) as draft:
        draft.write_bytes(save(contents.tensors, {KEY: json.dumps(header)}))


def read_model_file(path: Path) -> Contents:
    if not path.is_file():
        raise UsageError(f"There is no model file {path}. Check the path.")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()[KEY])
            if header["format_version"] > FORMAT_VERSION:
                raise UsageError(
                    f"{path} has model format {header['format_version']}, and this kinegrade reads up to "
                    f"{FORMAT_VERSION}. Upgrade kinegrade."
                )
            contents = Contents(header["model"], {})
            for key in file.offset_keys():
                group, name = key.split(".", 1)
                contents.arrays.setdefault(group, {})[name] = file.get_tensor(key)
        if contents.sha256 != header["sha256"]:
            raise damaged(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error}. Check its permissions.") from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error
    return contents


def damaged(path: Path) -> UsageError:
    return UsageError(
        f"{path} is damaged or is not a kinegrade model. Get a fresh copy of the .kgmodel file."
    )
