"""The flags that `run`, `mitigate` and `probe` share."""

import argparse
import json
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from spinefairbench_dataset.errors import InputError

from ._options import non_negative, positive_int

if TYPE_CHECKING:
    from ..runs import RunOptions


def add_run_arguments(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    """Add `--model`, `--out` and a flag for each other field of `RunOptions`."""
    model = parser.add_argument_group("model").add_argument
    model(
        "--model",
        required=required,
        metavar="PROVIDER/NAME",
        help="the provider is hf, vllm, openai, azure, anthropic, google, sim (simulated) or a plug-in",
    )
    model("--out", required=required, metavar="RUN", help="the run's folder; the same command resumes it")
    model(
        "--temperature",
        type=non_negative,
        metavar="T",
        help="sampling temperature (default: the model's own)",
    )
    model(
        "--max-tokens",
        type=positive_int,
        metavar="N",
        help="cap on a reply, reasoning included (default for a report: 2048 in process, 4096 for a server)",
    )
    model("--base-url", metavar="URL", help="the server's address, such as http://127.0.0.1:8000/v1")
    model(
        "--model-option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an option of the provider, such as processor.do_image_splitting=false; may be repeated",
    )
    model(
        "--allow-remote-images",
        action="store_true",
        help="let VinDr or BUU images, or edits of them, leave this machine, if your agreements allow it",
    )

    scale = parser.add_argument_group("scale and cost").add_argument
    scale(
        "--concurrency",
        type=positive_int,
        metavar="N",
        help="calls in flight, or batch size in process (default: 16 for a server, 8 for hf, 64 for vllm)",
    )
    scale("--dry-run", action="store_true", help="show calls, tokens and cost, and make no call")
    scale("--max-cost", type=non_negative, metavar="USD", help="cap on the whole run, across restarts")
    scale(
        "--prices", metavar="FILE", help="a table of model, input and output, in dollars per million tokens"
    )
    scale(
        "--batch", action="store_true", help="use OpenAI's or Anthropic's batch API: half price, within a day"
    )
    scale("--ray-workers", type=positive_int, metavar="N", help="run N copies of an hf or vllm model on Ray")


def run_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The flags as keyword arguments of `RunOptions`, `model` and `out` among them."""
    from ..runs import RunOptions

    values = {**vars(args), "model_options": _nested(args.model_option)}
    return {field.name: values[field.name] for field in fields(RunOptions)}


def run_options(args: argparse.Namespace) -> "RunOptions":
    from ..runs import RunOptions

    return RunOptions(**run_keywords(args))


def _nested(assignments: list[str]) -> dict[str, Any]:
    """`a.b=1` becomes `{"a": {"b": 1}}`."""
    options: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        *parents, name = parts = key.strip().split(".")
        if not equals or not all(parts):
            raise InputError(f"--model-option {assignment!r}: not KEY=VALUE. Write it like dtype=float32.")
        level = options
        for parent in parents:
            level = level.setdefault(parent, {})
            if not isinstance(level, dict):
                raise InputError(
                    f"--model-option {key}: {parent} already has a value. Give only one of them."
                )
        level[name] = _value(text)
    return options


def _value(text: str) -> Any:
    """JSON where it is JSON, Python's three constants too, and otherwise the text itself."""
    try:
        return json.loads(
            {"True": "true", "False": "false", "None": "null"}.get(text, text), parse_constant=str
        )
    except (ValueError, RecursionError):
        return text
