"""What the calls still to make would take."""

from functools import lru_cache

from .budget import BATCH_DISCOUNT, Price
from .calls import Picture
from .folder import Registration
from .pictures import sent_size
from .prices import how_to_price
from .session import text_tokens
from .status import Estimate

# A five-field report of about 2,500 characters.
TYPICAL_OUTPUT_TOKENS = 600


def estimate(
    registration: Registration, price: Price | None, measured: tuple[float, float] | None
) -> Estimate:
    """`measured` is the mean input and output tokens of the plan's stored replies, which beat any guess."""
    options = registration.options

    @lru_cache(16)
    def image_tokens(picture: Picture | None) -> int:
        return options.provider.image_tokens(*sent_size(picture, options.provider.max_side)) if picture else 0

    calls = short = input_tokens = 0
    for call in registration.index.pending():
        calls += 1
        short += call.one_token
        texts = registration.prompts[call.prompt_sha256]
        input_tokens += text_tokens(texts.system, texts.prompt) + image_tokens(call.picture)
    most = calls * registration.max_tokens
    output_tokens = min((calls - short) * TYPICAL_OUTPUT_TOKENS + short, most)
    if measured:
        input_tokens, output_tokens = (round(calls * mean) for mean in measured)
    if price is None:
        note = f"No price is known for this model. {how_to_price(options.model_name)}"
        return Estimate(calls, input_tokens, output_tokens, None, most, None, note)
    share = BATCH_DISCOUNT if options.batch else 1
    costs = share * price.of(input_tokens, output_tokens), share * price.of(input_tokens, most)
    return Estimate(
        calls, input_tokens, output_tokens, costs[0], most, costs[1], _note(price, share, bool(measured))
    )


def _note(price: Price, share: float, measured: bool) -> str:
    tokens = "from this run's replies" if measured else "a guess, until a run with --limit 2 measures them"
    if price.is_free:
        return f"Nothing is charged ({price.origin}). Tokens are {tokens}."
    rates = f"${share * price.input:g} in and ${share * price.output:g} out per million tokens"
    caching = ", before any saving by the prefix cache" * price.rewards_caching
    return f"At {rates} ({price.origin}){caching}. Tokens are {tokens}."
