"""Everything that a user chooses about a fit, checked before any long work."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args, get_origin, get_type_hints

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import UPDRS
from kinegrade.learn.decisions import RULES
from kinegrade.learn.registry import METHODS

TARGETS = ("vote", "soft")
SET_BY_TRAINING = ("scale", "seed", "terms")
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
LARGEST_SETTING = 1e6


@dataclass(frozen=True)
class Recipe:
    """`method` may carry settings as the command line writes them: `ordinal-logistic:penalty=1,stepwise`."""

    method: str = "auto"
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    decide: str = "median"
    targets: str = "vote"  # the dataset's grades, or `soft`: each rater's share
    seed: int = 0

    def __post_init__(self) -> None:
        name, _, typed = (part.strip() for part in self.method.lower().partition(":"))
        _check_choice("method", name, METHODS)
        _check_choice("decision rule", self.decide, RULES)
        _check_choice("kind of targets", self.targets, TARGETS)
        if self.seed < 0:
            raise UsageError(f"The seed is {self.seed}. Give 0 or more.")
        pairs = (each.partition("=") for each in typed.split(",") if each.strip())
        given = {key.strip().replace("-", "_"): value for key, _, value in pairs} | dict(self.settings)
        defaults, types = METHODS[name](UPDRS).get_params(), get_type_hints(METHODS[name])
        for key in given:
            _check_choice(f"{name} setting", key, [each for each in defaults if each not in SET_BY_TRAINING])
        settings = {key: _parsed(key, value, types[key]) for key, value in given.items()}
        METHODS[name](UPDRS, **settings)  # lets the method object
        object.__setattr__(self, "method", name)
        object.__setattr__(self, "settings", settings)

    def check_ratings(self, given: bool) -> None:
        if self.targets == "soft" and not given:
            raise UsageError("Soft targets come from each rater's grades. Give --ratings.")

    @property
    def label(self) -> str:
        """The method and its settings, as they are typed."""
        settings = ",".join(
            key
            if value is True
            else f"{key}={value:g}"
            if isinstance(value, float)
            else f"{key}={value}".lower()
            for key, value in self.settings.items()
        )
        return self.method + f":{settings}" * bool(settings)


def _parsed(key: str, value: object, kind: Any) -> Any:
    text = str(value).strip().lower()
    if kind is bool:
        _check_choice(f"value of {key}", text := text or "true", TRUTHS)  # the name alone turns it on
        return TRUTHS[text]
    if get_origin(kind) is Literal:
        _check_choice(f"value of {key}", text, get_args(kind))
        return text
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= LARGEST_SETTING:
        raise UsageError(f"The setting {key} is {text!r}. Give a number from 0 to {LARGEST_SETTING:,.0f}.")
    return number


def _check_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise UsageError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
