"""Chooses a parser by name, with a user's vocabulary."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_json, read_text, strip_fence
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import MetricError, Parser


def _read_vocabulary(path: Path) -> Any:
    if path.suffix.lower() == ".json":
        return read_json(path)
    import yaml

    try:
        # BaseLoader keeps every scalar as text: YAML would read the terms "no" and "on" as booleans.
        return yaml.load(strip_fence(read_text(path)), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: broken YAML. Fix it where this says: {error}") from None


def load_parser(name: str, vocabulary: str | Path | None = None, prompts: Sequence[str] = ()) -> Parser:
    """`prompts` are those that the model was sent, which the clinical parser must not take for a report."""
    if name == "frozen":
        if vocabulary:
            raise InputError("The frozen parser's terms cannot be extended. Use --parser clinical.")
        return FROZEN
    if name != "clinical":
        raise InputError(f"There is no parser named {name!r}. Choose clinical or frozen.")
    from spinefairbench_metric.clinical import clinical_parser

    if not vocabulary:
        return clinical_parser(prompts=prompts)
    extra = _read_vocabulary(Path(vocabulary))
    if not extra:
        raise InputError(f"{vocabulary}: it is empty. Add terms, or leave out --vocabulary.")
    try:
        return clinical_parser(extra, prompts)
    except MetricError as error:
        raise InputError(f"{vocabulary}: {error}") from None
