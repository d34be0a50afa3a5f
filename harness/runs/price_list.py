"""List prices, from the copy that genai-prices ships. Nothing is fetched."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import genai_prices
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, TieredPrices

from .budget import Price

logger = logging.getLogger(__name__)

# Not azure: a deployment's name need not be its model's.
_VENDORS = ("openai", "anthropic", "google")


def listed_price(model: str, url: str | None, tier: str | None) -> Price | None:
    """At the company that `url` belongs to, or at the model's own. None for a tier that is not listed."""
    prefix, _, name = model.partition("/")
    info = _find(name, prefix, url) if prefix in _VENDORS else None
    if info is None or (standard := _price(info, {})) is None:
        return None
    if info.deprecated:
        logger.warning("%s is retired, or soon will be, by the price list.", model)
    named = {name: variant.when for variant in info.price_variants or () for name in variant.when.values()}
    tiers = {str(name): price for name, when in named.items() if (price := _price(info, when))}
    price = tiers.get(tier) if tier else standard
    return price and replace(price, tiers=tiers)


def _find(name: str, vendor: str, url: str | None) -> ModelInfo | None:
    snapshot = get_snapshot()
    seller = snapshot.find_provider(None, vendor, None)
    with suppress(LookupError):
        seller = snapshot.find_provider(None, None, url or "")
    with suppress(LookupError):
        return snapshot.find_provider_model(name, seller, None, None)[1]
    return None


def _price(info: ModelInfo, context: genai_prices.types.PriceContext) -> Price | None:
    """Some sellers charge by the hour of the day, and a run may last through the dearest."""
    now = datetime.now(UTC)
    hours = [info.get_prices(now + timedelta(hours=hour), context) for hour in range(24)]

    def rate(unit: str) -> float | None:
        # Higher rates begin at a length of prompt that no call here has.
        rates = (getattr(prices, f"{unit}_mtok") for prices in hours)
        known = [float(r.base if isinstance(r, TieredPrices) else r) for r in rates if r is not None]
        return max(known, default=None)

    if (per_input := rate("input")) is None or (per_output := rate("output")) is None:
        return None
    name = " ".join([info.id, *map(str, context.values())])
    origin = f"{name} in the built-in list, genai-prices {genai_prices.__version__}"
    return Price(per_input, per_output, origin, rate("cache_read"), rate("cache_write") or per_input)
