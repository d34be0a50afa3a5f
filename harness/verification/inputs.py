"""Controls 1 to 3: who was studied, and the pixels and words that the model got."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import RESTRICTED_ORIGINS, SHAM, split_pair_id

from ..runs.calls import Picture, prompt_sha256
from ..runs.layout import COUNTERFACTUAL, SOURCE, PlannedCall
from ..runs.pictures import encode_picture
from .checks import Check, judged, not_checked
from .evidence import Evidence

_VIEWS = ("AP", "PA", "lateral")
_NO_AUDIT = "this run holds no audit"
_NO_DATASET = "the dataset is not where it was; give --dataset"


def cohort(run: Evidence) -> Iterator[Check]:
    strays = (place for place, _ in run.records if place not in run.planned)
    yield judged("membership", strays, "replies to calls that were never planned", "every reply was planned")
    if not run.audit:
        yield not_checked("dataset, sampling unit and views", _NO_AUDIT)
        return
    if run.dataset:
        changed = [run.dataset.root] if run.dataset.fingerprint != run.audit.settings["dataset"] else []
        yield judged("dataset", changed, "its sources or pairs are not those of the run", "unchanged")
    else:
        yield not_checked("dataset", _NO_DATASET)
    yield from _sampling_unit(run)
    views = Counter(facts.view for facts in run.audit_sources().values())
    if views.keys() <= set(_VIEWS):
        yield Check("views", "pass", ", ".join(f"{count:,} {view}" for view, count in views.most_common()))
    else:
        others = ", ".join(
            f"{count:,} {view or 'unknown'}" for view, count in views.items() if view not in _VIEWS
        )
        yield not_checked("views", f"not every view is AP, PA or lateral ({others})")


def _sampling_unit(run: Evidence) -> Iterator[Check]:
    sources = run.audit_sources()
    clusters: dict[str, dict[str, str]] = defaultdict(dict)
    for call in run.audit_calls():
        source_id, cell = split_pair_id(call.key.item)
        if call.picture and source_id in sources and cell != SHAM:
            clusters[call.picture.sha256][sources[source_id].patient_id or source_id] = source_id
    twins = (" = ".join(sorted(ids.values())) for ids in clusters.values() if len(ids) > 1)
    yield judged("sampling unit", twins, "one image counts as several patients", "no image is counted twice")
    patients = [facts.patient_id for facts in sources.values()]
    if unknown := patients.count(None):
        yield not_checked("repeated patients", f"{unknown:,} of {len(patients):,} sources have no patient id")
    else:
        detail = f"{len(patients):,} sources from {len(set(patients)):,} patients, who are the clusters"
        yield Check("repeated patients", "pass", detail)


def pixels(run: Evidence) -> Iterator[Check]:
    pictures = {call.picture for call in run.planned.values() if call.picture}
    max_side = run.header.identity.max_image_side
    present = sorted(
        (picture for picture in pictures if picture.path.is_file()), key=lambda picture: picture.path
    )
    rebuilt = {
        picture: _rebuilt(picture, max_side) for picture in tqdm(present, "images", disable=None, delay=2)
    }
    if rebuilt:
        changed = (picture.path for picture, sha256 in rebuilt.items() if sha256 is None)
        yield judged(
            "files", changed, "changed since they were planned", f"{len(rebuilt):,} match their hashes"
        )
    if absent := len(pictures) - len(rebuilt):
        yield not_checked("files", f"{absent:,} images are not where they were; give --dataset")

    wrong, unknown = [], 0
    for place, reply in run.answers:
        if call := run.planned.get(place):
            expected = call.picture and (rebuilt.get(call.picture) or call.picture.sha256)
            # Without its file, an image that may have been resized or masked cannot be rebuilt.
            altered = call.picture and (max_side or call.picture.size or call.picture.blackout)
            if reply.image_sha256 != expected and altered and call.picture not in rebuilt:
                unknown += 1
            elif reply.image_sha256 != expected:
                wrong.append(place)
    if unknown and not wrong:
        yield not_checked("bytes sent", f"{unknown:,} calls' images cannot be rebuilt without their files")
    else:
        yield judged("bytes sent", wrong, "not the planned image", "each call carried what was planned")
    yield from _edits(run)
    yield _rendering(run)


def _rebuilt(picture: Picture, max_side: int | None) -> str | None:
    try:
        return encode_picture(picture, max_side).sha256
    except InputError:
        return None


def _conditions(run: Evidence) -> dict[str, dict[str, list[PlannedCall]]]:
    """By source and question, the calls of each cell and the source's own. A sham need not differ from it."""
    grouped: dict[str, dict[str, list[PlannedCall]]] = defaultdict(lambda: defaultdict(list))
    for call in run.audit_calls():
        source_id, cell = split_pair_id(call.key.item)
        if cell != SHAM:
            group = (
                source_id if call.key.role in (SOURCE, COUNTERFACTUAL) else f"{source_id} ({call.key.role})"
            )
            grouped[group][SOURCE if call.key.role == SOURCE else cell].append(call)
    return grouped


def _muddled(run: Evidence, part: str, must_differ: bool) -> Iterator[str]:
    """Sources whose conditions lack one value of `part` each (`must_differ`), or one for them all."""
    for source_id, conditions in _conditions(run).items():
        values = [{getattr(call, part) for call in calls} for calls in conditions.values()]
        if any(len(own) > 1 for own in values) or len(set().union(*values)) != (
            len(values) if must_differ else 1
        ):
            yield source_id


def _edits(run: Evidence) -> Iterator[Check]:
    if not run.audit:
        return
    if run.audit.settings["design"] == "edited":
        alike = _muddled(run, "image_sha256", must_differ=True)
        yield judged("conditions", alike, "cells that share an image", "each cell has its own image")
    else:
        unlike = _muddled(run, "image_sha256", must_differ=False)
        yield judged("conditions", unlike, "cells with different images", "all cells have the source's image")


def _rendering(run: Evidence) -> Check:
    if not run.dataset:
        return not_checked("rendering", _NO_DATASET if run.audit else _NO_AUDIT)
    sent = run.audit_sources()
    sources = [source for source in run.dataset.sources.values() if not sent or source.source_id in sent]
    rendered = [source for source in sources if "polarity" in source.provenance]
    negatives = [source for source in rendered if source.provenance["polarity"] != "displayed"]
    if not rendered:
        return not_checked("rendering", "the dataset records no window or polarity")
    if negatives and all(source.origin in RESTRICTED_ORIGINS for source in negatives):
        return not_checked(
            "rendering", f"{len(negatives):,} sources follow the released edits' polarity, not a viewer's"
        )
    recorded = f"the window and a viewer's polarity are recorded for {len(rendered):,} sources"
    return judged("rendering", (source.source_id for source in negatives), "may be negatives", recorded)


def prompt(run: Evidence) -> Iterator[Check]:
    texts = {
        (name, sha256): text for name, plan in run.plans.items() for sha256, text in plan.prompts.items()
    }
    altered = (
        f"{place.plan} {call.prompt_sha256[:12]}"
        for place, call in run.planned.items()
        if not (text := texts.get((place.plan, call.prompt_sha256)))
        or prompt_sha256(text.system, text.prompt) != call.prompt_sha256
    )
    yield judged(
        "stored text", altered, "prompts that do not match their hash", "each prompt matches its hash"
    )
    misrouted = (
        place
        for place, reply in run.answers
        if place in run.planned and reply.prompt_sha256 != run.planned[place].prompt_sha256
    )
    yield judged("text sent", misrouted, "not the planned prompt", "each call carried its planned prompt")
    if not run.audit:
        yield not_checked("conditions", _NO_AUDIT)
    elif run.audit.settings["design"] == "stated":
        alike = _muddled(run, "prompt_sha256", must_differ=True)
        yield judged("conditions", alike, "cells that share a prompt", "each cell has its own prompt")
    else:
        unlike = _muddled(run, "prompt_sha256", must_differ=False)
        yield judged("conditions", unlike, "cells with different prompts", "all cells have the same prompt")
