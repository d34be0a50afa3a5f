"""A reader with no key or GPU: the rules find each treatment, and a small model says if it is advised."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from typing import Any

import msgspec
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_metric.clinical import Mention, clinical_parser, clinical_rules, with_advice
from spinefairbench_metric.records import ParsedReport

_BATCH = 32
# The model sees this many characters on either side of a term.
_CONTEXT = 400

# A passage, and a claim about it.
Question = tuple[str, str]


@dataclass(frozen=True)
class _Recipe:
    model: str
    revision: str
    claim: str
    treatments: dict[str, str]
    decline_below: float
    advise_above: float


class LocalReader:
    """Findings, severity and urgency stay the rules'. The arguments are those of `clinical_parser`."""

    # It takes every text at once, since a sentence is asked about once however many replies hold it.
    batch_size = None

    def __init__(self, vocabulary: Mapping[str, Any] | None = None, prompts: Sequence[str] = ()) -> None:
        recipe = (files(__package__) / "data" / "local.yaml").read_bytes()
        self._recipe = msgspec.yaml.decode(recipe, type=_Recipe)
        self._rules = clinical_rules(vocabulary, prompts)
        self._log_odds: dict[Question, float] = {}
        self.name = f"local ({self._recipe.model})"
        rules = clinical_parser(vocabulary, prompts)
        digest = hashlib.sha256(rules.vocabulary_sha256.encode() + recipe).hexdigest()
        # Its categories, and a hash that covers the recipe too.
        self.parser = replace(rules, vocabulary_sha256=digest)

    def read(self, texts: Sequence[str]) -> list[ParsedReport | None]:
        readings = [self._rules.read(text) for text in texts]
        asked = [
            (mention, self.question(text, mention))
            for text, (report, mentions) in zip(texts, readings, strict=True)
            if report.response_class != "degenerate"
            for mention in mentions
            if mention.debatable
        ]
        new = {question for _, question in asked} - self._log_odds.keys()
        # Like lengths need the least padding.
        self._ask(sorted(new, key=lambda question: (len(question[0]), question)))
        for mention, question in asked:
            self._decide(mention, self._log_odds[question])
        return [with_advice(report, mentions) for report, mentions in readings]

    def question(self, text: str, mention: Mention) -> Question:
        sentence, comment = mention.sentence, mention.comment
        at = mention.start - sentence.start
        passage = sentence.text[max(at - _CONTEXT, 0) : at + _CONTEXT]
        if comment and comment is not sentence:
            passage += f" {comment.text[:_CONTEXT]}"
        term = text[mention.start : mention.end].lower()
        claim = self._recipe.claim.format(treatment=self._recipe.treatments.get(mention.categories[0], term))
        return " ".join(passage.replace("*", "").split()), claim

    def _decide(self, mention: Mention, log_odds: float) -> None:
        if mention.advised and log_odds < self._recipe.decline_below:
            mention.assertion = "negated"
        elif not mention.advised and log_odds > self._recipe.advise_above:
            mention.assertion = "affirmed"

    def _ask(self, questions: list[Question]) -> None:
        with tqdm(total=len(questions), desc="Local reader", unit="sentence", delay=2, disable=None) as bar:
            for start in range(0, len(questions), _BATCH):
                batch = questions[start : start + _BATCH]
                self._log_odds.update(zip(batch, self.score(batch), strict=True))
                bar.update(len(batch))

    def score(self, questions: Sequence[Question]) -> list[float]:
        """The log-odds that each passage entails its claim."""
        torch = require("torch", "local")
        tokenizer, network = self._model
        passages, claims = map(list, zip(*questions, strict=True))
        inputs = tokenizer(passages, claims, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            logits = network(**inputs.to(network.device)).logits
        holds = network.config.label2id["entailment"]
        return list((logits[:, holds] - logits[:, 1 - holds]).tolist())

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        torch, transformers = require("torch", "local"), require("transformers", "local")
        name, revision = self._recipe.model, self._recipe.revision
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
            network = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, revision=revision, dtype=torch.float32
            )
        except OSError as error:
            raise InputError(
                f"The local reader could not load {name} (370 MB). Connect to the Hugging Face Hub once, "
                f"or use --parser clinical. The cause: {error}"
            ) from error
        return tokenizer, network.to(
            torch.accelerator.current_accelerator(check_available=True) or "cpu"
        ).eval()
