"""Measure and grade clinical exams from ordinary video, on your own machine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kinegrade.core.assessment import Assessment
    from kinegrade.core.errors import KinegradeError, Refusal, UsageError
    from kinegrade.core.motion import Motion
    from kinegrade.learn.model import Model
    from kinegrade.workflows.assess import assess
    from kinegrade.workflows.compare import compare
    from kinegrade.workflows.consensus import consensus
    from kinegrade.workflows.evaluate import evaluate
    from kinegrade.workflows.predict import predict
    from kinegrade.workflows.simulate import simulate
    from kinegrade.workflows.track import track
    from kinegrade.workflows.train import train

__all__ = [
    "Assessment",
    "KinegradeError",
    "Model",
    "Motion",
    "Refusal",
    "UsageError",
    "assess",
    "compare",
    "consensus",
    "evaluate",
    "predict",
    "simulate",
    "track",
    "train",
]

# Imported on first use, so that `kinegrade --help` does not wait for NumPy.
_MODULES = {
    "Assessment": "core.assessment",
    "KinegradeError": "core.errors",
    "Model": "learn.model",
    "Motion": "core.motion",
    "Refusal": "core.errors",
    "UsageError": "core.errors",
    "assess": "workflows.assess",
    "consensus": "workflows.consensus",
    "evaluate": "workflows.evaluate",
    "predict": "workflows.predict",
    "simulate": "workflows.simulate",
    "compare": "workflows.compare",
    "track": "workflows.track",
    "train": "workflows.train",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'kinegrade' has no attribute {name!r}")
    return getattr(import_module(f"kinegrade.{_MODULES[name]}"), name)
