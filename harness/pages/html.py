"""Fills our page templates. Everything is escaped unless a template says otherwise."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from .. import __version__
from .exhibits import data_uri

_PAGES = Path(__file__).parent / "data"


def _embedded_json(value: Any) -> Markup:
    """With no `<` left, no text can close the script element that holds it."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def render_page(template: str, script: str | None = None, **values: Any) -> str:
    """One file with its style and script inside. Its policy lets nothing else run or load."""
    environment = Environment(
        loader=FileSystemLoader([_PAGES, _PAGES.parents[1] / "document/data"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["embedded_json"] = _embedded_json
    code = (_PAGES / script).read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return environment.get_template(template).render(
        style=Markup((_PAGES.parents[1] / "document/data/page.css").read_text(encoding="utf-8")),
        script=Markup(code),
        policy=f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'",
        version=__version__,
        data_uri=data_uri,
        **values,
    )
