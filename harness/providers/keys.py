"""Keeps keys out of a run's files. Options and error messages are both stored there."""

import os
import re
from collections.abc import Iterator, Mapping

from spinefairbench_dataset.errors import InputError

from .messages import Settings

# Not every `*_token`: a tokenizer has `eos_token` and `pad_token`.
_SECRET_OPTION = re.compile(
    r"(.*[_-])?(api[_-]?key|secret|password|authorization)|((hf|api|access|auth|use_auth)_)?token",
    re.IGNORECASE,
)
_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# Anything shorter is a placeholder, such as EMPTY, or a switch.
_SHORTEST_KEY = 8


def check_no_keys(options: Settings) -> None:
    if names := sorted(_secret_options(options)):
        raise InputError(
            f"--model-option {', '.join(names)} looks like a key, and options are stored with the run. "
            "Put it in the provider's environment variable instead, such as HF_TOKEN or OPENAI_API_KEY."
        )


def without_keys(message: str) -> str:
    """A plug-in's exception can quote its request, key and all."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(key := value.strip()) >= _SHORTEST_KEY:
            message = message.replace(key, "[key]")
    return message


def _secret_options(options: Settings) -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, Mapping):
            yield from (f"{name}.{inner}" for inner in _secret_options(value))
        elif isinstance(value, str) and _SECRET_OPTION.fullmatch(str(name)):
            yield name
