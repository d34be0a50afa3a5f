"""Finds the provider for `PROVIDER/NAME`: one of ours, or a plug-in by entry point."""

import inspect
import pkgutil
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from spinefairbench_dataset.errors import InputError

from .base import Provider
from .function import FunctionProvider
from .keys import check_no_keys
from .messages import Settings

ENTRY_POINTS = "spinefairbench.providers"
BUILT_IN = {
    "anthropic": ".anthropic:AnthropicProvider",
    "azure": ".azure:AzureProvider",
    "google": ".google:GoogleProvider",
    "hf": ".hf:TransformersProvider",
    "openai": ".openai:OpenAIProvider",
    "sim": ".sim:SimProvider",
    "vllm": ".vllm:VLLMProvider",
}

Model = str | Provider | Callable[..., Any]


def load_provider(
    model: Model, base_url: str | None = None, options: Settings | None = None
) -> tuple[str, Provider]:
    """The model's full name, and its provider, not yet opened."""
    arguments = {**(options or {}), **({"base_url": base_url} if base_url else {})}
    if not isinstance(model, str):
        if arguments:
            raise InputError("base_url and model_options need a model given by name. Leave them out.")
        provider = model if isinstance(model, Provider) else FunctionProvider(model)
        return f"{'sim' if provider.simulated else 'python'}/{provider.name}", provider
    prefix, _, name = model.partition("/")
    provider_class = _provider_class(prefix, model)
    if not name.strip():
        raise InputError(f"--model {model!r} names no model. Write {prefix}/NAME.")
    check_no_keys(arguments)
    _check_arguments(prefix, provider_class, arguments)
    return model, provider_class(name, **arguments)


def _provider_class(prefix: str, model: str) -> type[Provider]:
    if prefix in BUILT_IN:
        return pkgutil.resolve_name(__name__ + BUILT_IN[prefix])
    plug_ins = entry_points(group=ENTRY_POINTS)
    if prefix not in plug_ins.names:
        raise InputError(
            f"--model {model!r}: there is no provider {prefix!r}. Write PROVIDER/NAME, with one of: "
            f"{', '.join(sorted({*BUILT_IN, *plug_ins.names}))}. "
            "A model on the Hugging Face Hub is hf/ORG/NAME."
        )
    try:
        found = plug_ins[prefix].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"The plug-in {prefix!r} does not load ({error}). Install it again.") from error
    if not (isinstance(found, type) and issubclass(found, Provider)):
        raise InputError(f"The plug-in {prefix!r} is not a Provider. Point its entry point at a subclass.")
    return found


def _check_arguments(prefix: str, provider_class: type[Provider], arguments: Settings) -> None:
    _, *parameters = inspect.signature(provider_class).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    known = {parameter.name for parameter in parameters}
    if "base_url" in arguments and "base_url" not in known:
        raise InputError(f"{prefix} takes no --base-url. For a server, use --model openai/NAME.")
    if unknown := sorted(set(arguments) - known):
        offered = ", ".join(p.name for p in parameters if p.name != "base_url") or "none"
        raise InputError(f"--model-option: {prefix} has no option {', '.join(unknown)}. It has: {offered}.")
