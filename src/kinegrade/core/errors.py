"""Errors that users see. Each says what is wrong and what to do next."""

from typing import Literal


class KinegradeError(Exception):
    """A failure with a known cause, such as a download that broke."""


class UsageError(KinegradeError):
    """The call or a table is wrong."""


class Refusal(KinegradeError):  # noqa: N818 - a refusal is an outcome, and batches return it as one
    """One recording cannot be judged. `cause` and `remedy` are whole sentences."""

    def __init__(self, cause: str, remedy: str, side: Literal["left", "right"] | None = None) -> None:
        super().__init__(cause, remedy, side)
        self.cause = cause
        self.remedy = remedy
        self.side = side

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()
