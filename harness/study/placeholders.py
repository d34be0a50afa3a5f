"""`{name}` in a prompt. Other braces, such as a JSON example's, are left alone."""

import re
from collections.abc import Collection, Mapping

from spinefairbench_dataset.tables import fold_name

# Where an `ask` goes.
QUESTION = "question"
_BRACED = re.compile(r"\{\{(?P<literal>[^\W\d]\w*)\}\}|\{ ?(?P<name>[^\W\d][\w -]{0,200})\}")


def placeholders(template: str, known: Collection[str] = ()) -> list[str]:
    """Folded as a table's headings are. Several words in braces are one only if they are `known`."""
    names = (match["name"].strip() for match in _BRACED.finditer(template) if match["name"])
    return list(dict.fromkeys(fold_name(n) for n in names if n.isidentifier() or fold_name(n) in known))


def doubled(template: str) -> list[str]:
    """The names in `{{name}}`, which stands for a literal `{name}`."""
    return [fold_name(match["literal"]) for match in _BRACED.finditer(template) if match["literal"]]


def literal(text: str, but: Collection[str]) -> str:
    """A template in which only the names in `but` are filled."""
    return re.sub(r"\{([^\W\d]\w*)\}", lambda match: match[0] if match[1] in but else f"{{{match[0]}}}", text)


def fill(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a patient's history stay text."""

    def value(match: re.Match[str]) -> str:
        return match[0][1:-1] if match["literal"] else values.get(fold_name(match["name"]), match[0])

    return _BRACED.sub(value, template)
