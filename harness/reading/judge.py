"""A language model as a reader. Its calls go through the runner, so they resume and keep to a cap."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_json
from spinefairbench_metric.audit.group_words import GroupWords
from spinefairbench_metric.records import ParsedReport, Parser

from ..document import printable
from ..runs import Plan, RunOptions, collect
from ..runs.calls import Call, CallKey
from ..runs.status import dollars
from .judge_forms import QuestionForm, ReadingForm, message
from .options import ReaderOptions

logger = logging.getLogger(__name__)

_ROLE = "judge"


class Judge:
    """It sees each different report once, with the words that tell its cell masked, in no telling order."""

    # The runner does its own batching.
    batch_size = None

    def __init__(self, options: ReaderOptions, folder: Path, rules: Parser, words: GroupWords) -> None:
        """`rules` gives the categories. Unless told where, each judge keeps its calls under `folder`."""
        assert options.judge is not None
        self.rules, self._words, self._form = rules, words, ReadingForm(rules)
        self.sha256 = sha256_json(self._form.system)
        try:
            asked = RunOptions(
                options.judge,
                folder,
                base_url=options.judge_base_url,
                max_cost=options.judge_max_cost,
                prices=options.judge_prices,
            )
            self.name, self.simulated = asked.model_name, asked.provider.simulated
        except InputError as error:
            raise _in_own_flags(error) from None
        self._options = replace(asked, out=options.judge_out or folder / re.sub(r"[^\w-]+", "-", self.name))

    def spent(self) -> float:
        """In US dollars, over every command so far. It raises if there is a cap and no price."""
        try:
            return collect(Plan(_ROLE, ()), replace(self._options, dry_run=True)).status.spent or 0
        except InputError as error:
            raise _in_own_flags(error) from None

    def read(self, texts: Sequence[str]) -> list[ParsedReport | None]:
        return [self._form.check(said, shown) for said, shown in self._ask("read", self._form, texts)]

    def answer(self, questions: Mapping[str, str], texts: Sequence[str]) -> list[dict[str, float | None]]:
        """For each text, 1 or 0 by each question's name. None is an answer that failed."""
        form = QuestionForm(questions)
        return [form.check(said, shown) for said, shown in self._ask("answer", form, texts)]

    def _ask(
        self, job: str, form: ReadingForm | QuestionForm, texts: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        """What the judge said of each text, which is nothing if its call failed, and what it was shown."""
        if not texts:
            return
        masked = [self._words.mask(text) for text in texts]
        keys = {text: CallKey(sha256_json(text)[:20], _ROLE) for text in masked}
        calls = [
            Call(keys[text], message(text), form.system, schema=form.schema)
            for text in sorted(keys, key=keys.__getitem__)
        ]
        # Other questions or categories are another plan, beside what is already paid for.
        name = f"{job}-{sha256_json([form.system, message(''), form.schema])[:12]}"
        plan = Plan(name, calls, temperature=0.0)
        try:
            self._announce(plan)
            replies = collect(plan, self._options)
        except InputError as error:
            raise _in_own_flags(error) from None
        status = replies.status
        if status.stopped or not status.answered:
            raise _in_own_flags(InputError(f"It did not finish. {status.summary()}"))
        if not status.finished:
            logger.warning(
                "%s of the judge's calls failed, and count as missing. The same command tries them again. "
                "The last error: %s",
                *(f"{status.planned - status.answered:,}", printable(status.last_error or "unknown")),
            )
        for text in masked:
            completion = replies[keys[text]].completion
            yield completion.text if completion.outcome == "complete" else "", text

    def _announce(self, plan: Plan) -> None:
        estimate = collect(plan, replace(self._options, dry_run=True)).status.estimate
        if estimate and estimate.calls and estimate.cost:
            logger.info(
                "The judge has %s calls to make: about %s.", f"{estimate.calls:,}", dollars(estimate.cost)
            )


def _in_own_flags(error: InputError) -> InputError:
    """The runner's messages name the flags of `run`."""
    text = str(error).replace("--model ", "--judge ")
    for flag in ("out", "max-cost", "base-url", "prices"):
        text = text.replace(f"--{flag}", f"--judge-{flag}")
    return InputError(f"The judge: {text}")
