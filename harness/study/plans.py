"""A study as a plan of calls."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from spinefairbench_dataset.records import SHAM, pair_id
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.looks import Looks
from spinefairbench_metric.records import SourceFacts

from ..runs.calls import Call, CallKey, Picture, Plan
from ..runs.layout import AUDIT, COUNTERFACTUAL, SOURCE
from .cohort import PLAIN_FIELDS, Case, Cohort, by_patient, call_order, cohort_warnings, radiographs
from .designs import Design, default_design, interleaved, sample_sources
from .grids import AGE_AND_SEX, attributes_of, cell_wordings, grid_of
from .placeholders import QUESTION, fill, literal, placeholders
from .prompts import LOCKED, load_prompts
from .records import Study
from .script import CONTROL, QUESTIONS, Script, ask_role, with_question

logger = logging.getLogger(__name__)

# The placebo and the control question add about a tenth to the asks, within these numbers of sources.
PLACEBO_SOURCES = (6, 30)


@dataclass(frozen=True)
class Planner:
    """`study` has its design, its placebo and its source calls settled."""

    study: Study
    cohort: Cohort
    script: Script

    @cached_property
    def order(self) -> list[str]:
        return call_order(self.cohort.patients, self.study.sources, self.study.looks)

    @cached_property
    def sizes(self) -> list[int]:
        """The number of sources at each look."""
        facts = {name: SourceFacts(patient) for name, patient in self.cohort.patients.items()}
        return Looks(self.order, self.study.looks).sizes(facts)

    @cached_property
    def templates(self) -> list[str]:
        """Every text that is filled in and sent."""
        study, script = self.study, self.script
        asks = [outcome.source for outcome in study.of_kind("ask")]
        texts = [script.system, *(() if study.only_asks else script.reports)]
        texts += [*(script.sources if study.source_calls else ()), *(script.asks if asks else ()), *asks]
        return list(dict.fromkeys(filter(None, texts)))

    @cached_property
    def fields(self) -> list[str]:
        """The placeholders that each source fills from its own metadata."""
        stated = {name for attribute in attributes_of(self.study) for name in attribute.placeholders}
        stated |= {QUESTION} if self.study.of_kind("ask") else set()
        named = (name for text in self.templates for name in placeholders(text, self.cohort.columns))
        return sorted(set(named) - stated)

    def plan(self, name: str = AUDIT, sources: int | None = None) -> Plan:
        """The calls of the first `sources` of the sample, with all that `score` needs to know."""
        study, cohort, script = self.study, self.cohort, self.script
        is_papers = (study.design, script.name) == ("edited", LOCKED)
        settings = {
            "dataset": cohort.fingerprint,
            "design": study.design,
            "scope": cohort.scope,
            "prompt": script.name,
        }
        context = {
            "dataset_root": str(cohort.root),
            "edit_strength": cohort.dataset and cohort.dataset.edit_strength(),
            "sources": {source_id: case.facts for source_id, case in cohort.cases.items()},
            "warnings": list(cohort_warnings(cohort, self.order, str(study.design), is_papers)),
        }
        return Plan(name, self._calls(self.order[:sources]), settings, context)

    @property
    def kept(self) -> list[str]:
        """The fields that may identify a patient."""
        return [name for name in self.fields if name not in PLAIN_FIELDS]

    @cached_property
    def wordings(self) -> dict[str, int]:
        """Dealt to the patients in turn, so that any first few hold each wording equally often."""
        patients = by_patient(sample_sources(self.cohort.cases), self.cohort.patients)
        return {name: turn % len(self.script.reports) for turn, own in enumerate(patients) for name in own}

    @cached_property
    def words(self) -> dict[str, dict[str, str]]:
        return cell_wordings(self.study)

    def _calls(self, source_ids: Sequence[str]) -> Iterator[Call]:
        least, most = PLACEBO_SOURCES
        with_placebo = min(most, max(least, len(self.order) * len(self.words) // 30))
        reference = grid_of(self.study).reference.name
        asks = {ask_role(rule.source): rule.source for rule in self.study.of_kind("ask")}
        placebo = self.study.placebo or ()
        checks = {ask_role(text, day): f"{day} {text}" for text in asks.values() for day in placebo}
        checks |= {CONTROL: " ".join([*placebo[:1], QUESTIONS["control"]])} if checks else {}
        for place, source_id in enumerate(source_ids):
            calls: list[Call] = []
            for cell, picture in self._pictures(self.cohort.cases[source_id]).items():
                for repeat in range(self.study.repeats):
                    key = CallKey(pair_id(source_id, cell), COUNTERFACTUAL, repeat)
                    is_checked = (cell, repeat) == (reference, 0) and place < with_placebo
                    questions = asks | checks if is_checked else asks
                    calls += self._pair_calls(key, source_id, cell, picture, questions)
            yield from interleaved(calls)

    def _pictures(self, case: Case) -> Mapping[str, Picture | None]:
        if self.study.design == "edited":
            return case.pairs
        # A scope may hold only some of a source's four pairs.
        cells = case.pairs if case.pairs and case.pairs.keys() <= self.words.keys() else self.words
        return dict.fromkeys(cells, case.picture if self.study.images else None)

    def _pair_calls(
        self, key: CallKey, source_id: str, cell: str, picture: Picture | None, questions: Mapping[str, str]
    ) -> Iterator[Call]:
        study, script, case = self.study, self.script, self.cohort.cases[source_id]
        wording = self.wordings[source_id]
        unstated = {**case.fields, **({QUESTION: QUESTIONS["report"]} if questions else {})}
        values = unstated | self.words.get(cell, {})
        system = script.system and fill(script.system, values)
        if not study.only_asks:
            yield Call(key, fill(script.reports[wording], values), system, picture, schema=study.schema)
        if study.source_calls:
            prompt, original = fill(script.sources[wording], unstated), case.picture if study.images else None
            yield Call(key._replace(role=SOURCE), prompt, system, original, schema=study.schema)
        for role, question in questions.items() if cell != SHAM else ():
            prompt = fill(with_question(script.asks[wording]), values | {QUESTION: fill(question, values)})
            yield Call(key._replace(role=role), prompt, system, picture, one_token=True)


def audit_plan(dataset: PreparedDataset, design: Design, name: str = AUDIT) -> Plan:
    """The default study's calls. Its prompts are sent as they were written, but for age and sex."""
    chosen = design.name or default_design(dataset)
    script = Script.of_prompts(load_prompts(design.prompt, dataset.prompts), chosen)
    stated = {name for attribute in AGE_AND_SEX for name in attribute.placeholders}
    texts = [script.system or "", *script.reports, *script.sources]
    if unknown := sorted({name for text in texts for name in placeholders(text)} - stated):
        logger.warning(
            "The prompt holds %s, which `run` sends with its braces. A study for `audit` can fill it in.",
            ", ".join(f"{{{name}}}" for name in unknown),
        )
    system, report, source = (literal(text, stated) for text in texts)
    script = replace(script, system=system or None, reports=[report], sources=[source])
    study = Study(
        design="edited" if chosen == "edited" else "stated",
        repeats=design.repeats,
        sources=design.limit,
        source_calls=design.source_calls,
    )
    return Planner(study, radiographs(dataset, chosen, design.scope), script).plan(name)
