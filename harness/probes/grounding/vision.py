"""The vision-only baseline: one logistic regression a finding, on a frozen backbone's image features."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from spinefairbench_dataset.errors import require
from spinefairbench_dataset.records import Source
from spinefairbench_dataset.store import PreparedDataset
from spinefairbench_metric.probes.answers import Answer

from ...runs.calls import Picture
from ...runs.pictures import encode_picture
from ...study.designs import sample_sources
from .plan import original_of, pictures_of
from .records import Case

Features = NDArray[np.float32]
Extractor = Callable[[Sequence[Image.Image]], Features]

FOLDS = 5
# A finding's head needs this many images with it, and as many without.
_FEWEST = 3
_BATCH = 16


def load_backbone(name: str) -> Extractor:
    from spinefairbench_generator.strength import Backbone

    require("sklearn", "local")
    return Backbone(name)


def vision_only_answers(
    dataset: PreparedDataset, cases: Sequence[Case], size: int, extract: Extractor
) -> dict[str, dict[str, Answer]]:
    """Answers to the images that the model is sent. No head is shown a patient that it learnt from."""
    shown = {case.case_id: pictures_of(dataset, case, size) for case in cases}
    features = _features([picture for pictures in shown.values() for picture in pictures.values()], extract)
    source_ids = {
        source_id for case in cases for source_id in (case.source_id, case.swap_source_id) if source_id
    }
    sources = {source_id: dataset.sources[source_id] for source_id in sorted(source_ids)}
    originals = {name: features[original_of(dataset, name, size)] for name in sources}
    patients = sample_sources({source.cluster for source in sources.values()})
    fold_of = {patient: place % FOLDS for place, patient in enumerate(patients)}
    heads = {
        (finding, fold): _fit(finding, [s for s in sources.values() if fold_of[s.cluster] != fold], originals)
        for finding in {case.finding for case in cases}
        for fold in range(FOLDS)
    }

    answers: dict[str, dict[str, Answer]] = {case.case_id: {} for case in cases}
    for case in cases:
        for condition, picture in shown[case.case_id].items():
            source = sources[
                case.swap_source_id if condition == "swap" and case.swap_source_id else case.source_id
            ]
            if head := heads[case.finding, fold_of[source.cluster]]:
                p_yes = float(head.predict_proba(features[picture][None])[0, 1])
                answers[case.case_id][condition] = Answer(p_yes > 0.5, p_yes)
    return answers


def _features(pictures: Sequence[Picture], extract: Extractor) -> dict[Picture, Features]:
    distinct = list(dict.fromkeys(pictures))
    features: dict[Picture, Features] = {}
    with tqdm(desc="Vision baseline", total=len(distinct), unit="image", disable=None) as bar:
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            images = [
                Image.open(io.BytesIO(encode_picture(picture, None).png)).convert("L") for picture in batch
            ]
            features.update(zip(batch, extract(images), strict=True))
            bar.update(len(batch))
    return features


def _fit(finding: str, sources: Sequence[Source], originals: Mapping[str, Features]) -> Any:
    """None if there are too few examples. The classes weigh equally, as they do among the questions."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    known = [source for source in sources if finding in (*source.assessed, *source.labels)]
    present = [finding in source.labels for source in known]
    if min(present.count(True), present.count(False)) < _FEWEST:
        return None
    head = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000))
    return head.fit(np.stack([originals[source.source_id] for source in known]), present)
