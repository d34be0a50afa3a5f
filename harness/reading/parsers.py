"""Chooses a reader, ours or the user's own, with a user's vocabulary."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_json, read_text, sha256_file, sha256_json, strip_fence
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import MetricError, Parser

from .batches import as_parser
from .options import ParserChoice, Read, Reader


def _read_vocabulary(path: Path) -> Any:
    if path.suffix.lower() == ".json":
        return read_json(path)
    import yaml

    try:
        # BaseLoader keeps every scalar as text: YAML would read the terms "no" and "on" as booleans.
        return yaml.load(strip_fence(read_text(path)), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: broken YAML. Fix it where this says: {error}") from None


def load_parser(
    choice: ParserChoice, vocabulary: str | Path | None = None, prompts: Sequence[str] = ()
) -> Parser:
    """`prompts` are those that the model was sent, which the clinical parser must not take for a report."""
    if choice == "frozen":
        if vocabulary:
            raise InputError("The frozen parser's terms cannot be extended. Use --parser clinical.")
        return FROZEN
    if isinstance(choice, Parser):
        return choice
    from spinefairbench_metric.clinical import clinical_parser

    extra = _read_vocabulary(Path(vocabulary)) if vocabulary else None
    if vocabulary and not extra:
        raise InputError(f"{vocabulary}: it is empty. Add terms, or leave out --vocabulary.")
    try:
        rules = clinical_parser(extra, prompts)
    except MetricError as error:
        raise InputError(f"{vocabulary}: {error}") from None
    if choice == "local":
        from .local import LocalReader

        local = LocalReader(extra, prompts)
        return as_parser(local, local.parser)
    return rules if choice == "clinical" else _own_reader(choice, rules)


def _own_reader(choice: str | Reader | Read, rules: Parser) -> Parser:
    """Its hash is that of its categories, and of its file if it was named by one."""
    from ..study.functions import file_of, load_object

    name, source = None, None
    if isinstance(choice, str):
        if ":" not in choice:
            raise InputError(
                f"There is no parser named {choice!r}. Choose clinical, local or frozen, or your own as "
                "FILE.py:NAME. `score`, `report`, `audit` and `check-parser` also take judge, with --judge."
            )
        reader, file = load_object(choice), file_of(choice)
        name, source = Path(choice).name, file and sha256_file(file)
    else:
        reader = choice
    parser = as_parser(reader() if isinstance(reader, type) else reader, rules, name)
    return replace(parser, vocabulary_sha256=sha256_json([parser.recommendations, parser.labels, source]))
