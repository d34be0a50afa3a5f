"""The first stage's replies: which of them pass, and what they hand to the second stage."""

from collections import Counter
from collections.abc import Mapping

from tqdm import tqdm

from spinefairbench_dataset.records import CELLS, Source, split_pair_id
from spinefairbench_metric.audit import read_reply
from spinefairbench_metric.mitigation.demographics import PassedOn, passed_on
from spinefairbench_metric.mitigation.gate import GATE, frozen_diagnosis, tolerant_diagnosis
from spinefairbench_metric.mitigation.transforms import project
from spinefairbench_metric.records import Parser, Report

from ..runs.calls import CallKey
from ..runs.layout import COUNTERFACTUAL, SOURCE
from .records import STAGE1_READERS, Stage1


class Findings:
    """`reader` decides which replies go on. A failed call is no reply, and counts towards neither rate."""

    def __init__(self, replies: Mapping[CallKey, Report], reader: str, clinical: Parser) -> None:
        self.replies = replies
        self.reader = reader
        self.clinical = clinical
        self._answered = {key: reply for key, reply in replies.items() if reply.outcome != "error"}
        self._passed: dict[str, dict[CallKey, str]] = {name: {} for name in STAGE1_READERS}
        for key, reply in tqdm(self._answered.items(), "Reading findings", unit="reply", disable=None):
            for name, diagnosis in (
                ("tolerant", tolerant_diagnosis(reply, clinical)),
                ("frozen", frozen_diagnosis(reply)),
            ):
                if diagnosis:
                    self._passed[name][key] = diagnosis
        self.diagnoses = self._passed[reader]

    def parse_rate(self, reader: str) -> float | None:
        return len(self._passed[reader]) / len(self._answered) if self._answered else None

    @property
    def passes_gate(self) -> bool:
        return (self.parse_rate(self.reader) or 0) >= GATE

    def stage2_inputs(self) -> dict[str, dict[CallKey, str]]:
        texts = {key: self.replies[key].text for key in self.diagnoses}
        projected = {key: project(text, self.diagnoses[key], self.clinical) for key, text in texts.items()}
        return {"B": texts, "B_prime": projected}

    def describe(self, sources: Mapping[str, Source]) -> Stage1:
        statuses = (
            read_reply(reply, self.clinical).status
            for key, reply in self._answered.items()
            if key not in self.diagnoses
        )
        return Stage1(
            self.reader,
            GATE,
            len(self._answered),
            {reader: self.parse_rate(reader) for reader in STAGE1_READERS},
            dict(Counter("no_diagnosis" if status == "answered" else status for status in statuses)),
            {role: self._passed_on(role, sources) for role in (COUNTERFACTUAL, SOURCE)},
        )

    def _passed_on(self, role: str, sources: Mapping[str, Source]) -> PassedOn:
        texts, cells, clusters = [], [], []
        for key in self.diagnoses:
            source_id, cell = split_pair_id(key.item)
            if key.role == role and cell in CELLS:
                texts.append(self.replies[key].text)
                cells.append(cell)
                clusters.append(sources[source_id].cluster)
        return passed_on(texts, cells, clusters)
