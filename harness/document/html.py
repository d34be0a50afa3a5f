"""Documents as HTML. Everything is escaped unless a template says otherwise."""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from .. import __version__
from .blocks import Document
from .cells import with_minus_signs
from .files import files_of

_DATA = Path(__file__).parent / "data"
_MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "jpg": "image/jpeg"}


def data_uri(extension: str, content: bytes) -> str:
    media_type = _MEDIA_TYPES.get(extension, "text/plain;charset=utf-8")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _embedded_json(value: object) -> Markup:
    """With no `<` left, no text can close the script element that holds it."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _environment(*folders: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([*folders, _DATA]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "embedded_json": _embedded_json,
        "prose": _prose,
        "minus": with_minus_signs,
        "kind": lambda block: type(block).__name__,
    }
    environment.globals |= {"data_uri": data_uri, "files_of": files_of, "version": __version__}
    return environment


def render_page(template: Path, script: Path | None = None, **values: Any) -> str:
    """One file with its style and script inside. Its policy lets nothing else run or load.

    The template extends `base.html`, and shows blocks with the `blocks` macro of `blocks.html`.
    """
    code = script.read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    page = _environment(template.parent).get_template(template.name)
    return page.render(
        style=Markup((_DATA / "page.css").read_text(encoding="utf-8")),
        script=Markup(code),
        policy=f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'",
        **values,
    )


def as_html(document: Document) -> str:
    """A fragment for a notebook, which brings its own style."""
    return _environment().get_template("fragment.html").render(document=document)
