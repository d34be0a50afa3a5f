"""What a run has spent, and whether another call fits under its cap."""

import threading
from collections.abc import Sequence

from ..providers.messages import Completion
from .calls import Reply
from .prices import Price


class Budget:
    """Each call in flight holds the most that it could cost, so that the cap is kept and not just noticed."""

    def __init__(self, price: Price | None, cap: float | None, max_tokens: int) -> None:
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
        self._most_output_tokens = max_tokens
        self._most_guessed_tokens = 0
        self._largest_billed_guess = -1

    @property
    def spent(self) -> float | None:
        return None if self._unknown_calls else self._known

    def cost_of(self, reply: Reply) -> float | None:
        if self.price is None:
            return None
        return (self.price.in_batch() if reply.batch_id else self.price).of_completion(reply.completion)

    def count(self, reply: Reply) -> None:
        """Add a stored reply. One stored before its price was known is priced now."""
        cost = self.cost_of(reply) if reply.cost is None else reply.cost
        with self._changed:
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
        return self.price.of(tokens, self._most_output_tokens) if self.price else 0.0

    def fits(self, amount: float) -> bool:
        # A reply that was lost, or came without token counts, is taken to have cost the most that it could.
        assumed = (self._unknown_calls + self.lost) * self.ceiling(self._most_guessed_tokens)
        return self.cap is None or self._known + assumed + self._held + amount <= self.cap

    def hold(self, input_tokens: Sequence[int], reserved: float = 0.0) -> float | None:
        """Wait until these calls fit, and return the amount held for them; None if they never will."""
        with self._changed:
            # A call with no sure ceiling waits for all others, so that one at most can exceed its hold.
            while self._holders and not (
                self.can_bound(max(input_tokens)) and self.fits(sum(map(self.ceiling, input_tokens)))
            ):
                self._changed.wait()
            amount = reserved + sum(map(self.ceiling, input_tokens))
            if not self.fits(amount):
                return None
            self._held += amount
            self._holders += 1
            return amount

    def release(self, amount: float) -> None:
        with self._changed:
            self._holders -= 1
            self._held = self._held - amount if self._holders else 0.0
            self._changed.notify_all()
