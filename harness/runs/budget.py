"""What calls cost, what a run has spent, and whether another call fits under its cap."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..providers.messages import Completion
from .calls import Reply

BATCH_DISCOUNT = 0.5
_PER_MILLION = 1e-6
# What OpenAI and Anthropic charge for a write to their caches.
_USUAL_WRITE_SURCHARGE = 1.25
# How much a server that may ignore the token cap is feared to bill for one reply.
_RUNAWAY_TOKENS = 32_768


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens. A rate that is None is unknown, and is counted on the high side."""

    input: float
    output: float
    origin: str
    cache_read: float | None = None
    cache_write: float | None = None
    # For a reply that says it was served in another class, such as `priority`.
    tiers: Mapping[str, "Price"] = field(default_factory=dict)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) * _PER_MILLION

    def of_completion(self, completion: Completion) -> float | None:
        if not _is_counted(completion):
            # A request that was turned away is not billed.
            return 0.0 if self.is_free or completion.outcome in ("error", "blocked") else None
        price, tokens = self.tiers.get(completion.tier or "", self), completion.input_tokens or 0
        written = max(completion.cache_write_tokens or 0, 0)
        read = max(min(completion.cached_tokens or 0, tokens - written), 0)
        per_read = price.input if price.cache_read is None else price.cache_read
        per_write = price.input * _USUAL_WRITE_SURCHARGE if price.cache_write is None else price.cache_write
        plain = price.of(max(tokens - read - written, 0), completion.output_tokens or 0)
        return plain + (read * per_read + written * per_write) * _PER_MILLION

    @property
    def is_free(self) -> bool:
        return self.input == self.output == 0

    @property
    def rewards_caching(self) -> bool:
        return self.cache_read is not None and self.cache_read < self.input

    @property
    def charges_for_writes(self) -> bool:
        return self.cache_write is not None and self.cache_write > self.input


FREE = Price(0.0, 0.0, "a model in this process")


def _is_counted(completion: Completion) -> bool:
    """No call is free: 0 and 0 come from a server that does not count."""
    counts = completion.input_tokens, completion.output_tokens
    return all(count is not None and count >= 0 for count in counts) and any(counts)


class Budget:
    """Each call in flight holds the most that it could cost, so that the cap is kept and not just noticed."""

    def __init__(
        self, price: Price | None, cap: float | None, max_tokens: int, keeps_token_cap: bool
    ) -> None:
        self.price = price
        self.cap = cap
        # Attempts whose answers were lost on the way, and may have been billed.
        self.lost = 0
        self._changed = threading.Condition()
        self._known = 0.0
        self._unknown_calls = 0
        self._held = 0.0
        self._holders = 0
        self._most_input_tokens = 0
        # Some servers bill reasoning beyond the token cap.
        self._max_tokens = self._most_output_tokens = max_tokens
        self._keeps_token_cap = keeps_token_cap
        # The most by which a bill has exceeded its tokens at the plain price, as a factor.
        self._surcharge = 1.0
        self._most_guessed_tokens = 0
        self._largest_billed_guess = -1

    @property
    def spent(self) -> float | None:
        return None if self._unknown_calls else self._known

    def cost_of(self, reply: Reply) -> float | None:
        cost = self.price.of_completion(reply.completion) if self.price else None
        return cost and cost * (BATCH_DISCOUNT if reply.batch_id else 1)

    def count(self, reply: Reply) -> None:
        """Add a stored reply. One stored before its price was known is priced now."""
        completion, now = reply.completion, self.cost_of(reply)
        cost = reply.cost if reply.cost is not None and _is_counted(completion) else now
        plain = (
            self.price.of(completion.input_tokens or 0, completion.output_tokens or 0) if self.price else 0
        )
        with self._changed:
            self._surcharge = max(self._surcharge, round(now / plain, 6) if now and plain else 1)
            self._known += cost or 0.0
            self._unknown_calls += cost is None and reply.completion.outcome != "error"
            self.lost += reply.may_be_billed
            self._most_input_tokens = max(self._most_input_tokens, reply.completion.input_tokens or 0)
            self._most_output_tokens = max(self._most_output_tokens, reply.completion.output_tokens or 0)

    def learn(self, input_tokens: int, completion: Completion) -> None:
        """Note that a call with this guess at its input has been counted, unless it was turned away."""
        if completion.input_tokens is not None or completion.outcome not in ("error", "blocked"):
            with self._changed:
                self._largest_billed_guess = max(self._largest_billed_guess, input_tokens)

    def can_bound(self, input_tokens: int) -> bool:
        """A guess can be far too low, so a ceiling is sure only once as large a call has been billed."""
        return self.cap is None or input_tokens <= self._largest_billed_guess

    def ceiling(self, input_tokens: int) -> float:
        """The most that a call can cost, given a guess at its input."""
        self._most_guessed_tokens = max(self._most_guessed_tokens, input_tokens)
        tokens = max(input_tokens, self._most_input_tokens)
        return self.price.of(tokens, self._most_output_tokens) * self._surcharge if self.price else 0.0

    def fits(self, amount: float) -> bool:
        # A reply that was lost, or came without token counts, is taken to have cost the most that it could.
        assumed = (self._unknown_calls + self.lost) * self.ceiling(self._most_guessed_tokens)
        return self.cap is None or self._known + assumed + self._held + amount <= self.cap

    def hold(self, input_tokens: Sequence[int], reserved: float = 0.0) -> float | None:
        """Wait until these calls fit, and return the amount held for them; None if they never will."""
        with self._changed:
            while self._holders and not self._fits_beside_others(input_tokens):
                self._changed.wait()
            amount = reserved + sum(map(self.ceiling, input_tokens))
            if not self.fits(amount):
                return None
            self._held += amount
            self._holders += 1
            return amount

    def _fits_beside_others(self, input_tokens: Sequence[int]) -> bool:
        """A call with no sure ceiling waits for all others, so that one at most can exceed its hold."""
        is_sure = self._keeps_token_cap and self._most_output_tokens == self._max_tokens
        runaway = 0 if is_sure or not self.price else self.price.of(0, _RUNAWAY_TOKENS) * self._surcharge
        amount = sum(map(self.ceiling, input_tokens)) + runaway * (self._holders + 1)
        return self.can_bound(max(input_tokens)) and self.fits(amount)

    def release(self, amount: float) -> None:
        with self._changed:
            self._holders -= 1
            self._held = self._held - amount if self._holders else 0.0
            self._changed.notify_all()
