"""Fill a template that extends base.html, and write it as one self-contained file."""

import base64
import hashlib
from functools import cache
from importlib import metadata, resources
from pathlib import Path

import jinja2
from markupsafe import Markup

from kinegrade.io.output import whole_file
from kinegrade.report import plot, wording


def write_page(template: str, path: Path, **context: object) -> None:
    page = _environment().get_template(template).render(context)
    with whole_file(path) as draft:
        draft.write_bytes(page.encode("utf-8", "replace"))  # a file's name need not be valid Unicode


def as_base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")


@cache
def _asset(name: str) -> Markup:
    return Markup((resources.files(__package__) / "assets" / name).read_text(encoding="utf-8"))


def _policy_source(asset: str) -> str:
    """How a Content-Security-Policy allows exactly this inline style or script."""
    return f"'sha256-{as_base64(hashlib.sha256(asset.encode()).digest())}'"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        asset=_asset, line_units=plot.LINE_UNITS, version=metadata.version("kinegrade")
    )
    environment.filters.update(
        base64=as_base64,
        policy_source=_policy_source,
        number=wording.number,
        percent=wording.percent,
        grade_range=wording.grade_range,
        without_folder=wording.without_folder,
    )
    environment.tests.update(given=wording.is_given)
    return environment
