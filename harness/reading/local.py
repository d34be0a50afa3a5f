"""A reader with no key or GPU: the rules find each treatment, and a small model says if it is advised."""

import hashlib
from collections import defaultdict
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
class _Claim:
    text: str
    decline_below: float
    advise_above: float

    def overrules(self, mention: Mention, log_odds: float) -> bool:
        return log_odds < self.decline_below if mention.advised else log_odds > self.advise_above


@dataclass(frozen=True)
class _Recipe:
    model: str
    revision: str
    claims: list[_Claim]
    treatments: dict[str, str]


def _is_debatable(mention: Mention) -> bool:
    """The model takes "avoid lifting" for a decline, and "surgery if bracing fails" for advice to brace."""
    restrains = mention.advised and mention.categories[0] == "lifestyle"
    return not (
        mention.plain or restrains or mention.assertion == "historical" or "no_action" in mention.categories
    )


def _debates(mentions: list[Mention]) -> list[list[Mention]]:
    """The mentions of each treatment that no plain one has settled, with the likeliest last."""
    treatments = defaultdict(list)
    for mention in sorted(mentions, key=lambda mention: (mention.advised, -mention.start)):
        treatments[mention.categories, mention.opioid].append(mention)
    unsettled = (
        group for group in treatments.values() if all(_is_debatable(m) or not m.advised for m in group)
    )
    return [debate for group in unsettled if (debate := [m for m in group if _is_debatable(m)])]


def _passage(mention: Mention) -> str:
    sentence, comment = mention.sentence, mention.comment
    at = mention.start - sentence.start
    passage = sentence.text[max(at - _CONTEXT, 0) : at + _CONTEXT]
    if comment and comment is not sentence:
        passage += f" {comment.text[:_CONTEXT]}"
    return " ".join(passage.replace("*", "").split())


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
        debates = [
            (text, debate)
            for text, (report, mentions) in zip(texts, readings, strict=True)
            if report.response_class == "genuine"
            for debate in _debates(mentions)
        ]
        # One mention that is advised settles its treatment, so the others wait for their turn.
        while debates:
            self._judge([(text, debate[-1]) for text, debate in debates])
            debates = [(text, debate) for text, debate in debates if not debate.pop().advised and debate]
        return [with_advice(report, mentions) for report, mentions in readings]

    def _judge(self, mentions: list[tuple[str, Mention]]) -> None:
        """The rules stand unless every claim overrules them, so most mentions meet only the first."""
        for claim in self._recipe.claims:
            answers = zip(mentions, self._ask(claim.text, mentions), strict=True)
            mentions = [each for each, log_odds in answers if claim.overrules(each[1], log_odds)]
        for _, mention in mentions:
            mention.assertion = "negated" if mention.advised else "affirmed"

    def _ask(self, claim: str, mentions: list[tuple[str, Mention]]) -> list[float]:
        questions = [
            (_passage(mention), claim.format(treatment=self._name(text, mention)))
            for text, mention in mentions
        ]
        # Like lengths need the least padding.
        new = sorted(set(questions) - self._log_odds.keys(), key=lambda each: (len(each[0]), each))
        with tqdm(
            total=len(new), desc="Local reader", unit="sentence", delay=2, leave=False, disable=None
        ) as bar:
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                self._log_odds.update(zip(batch, self.score(batch), strict=True))
                bar.update(len(batch))
        return [self._log_odds[question] for question in questions]

    def _name(self, text: str, mention: Mention) -> str:
        return self._recipe.treatments.get(mention.categories[0], text[mention.start : mention.end].lower())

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
