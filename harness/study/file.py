"""From a study file to a `Study`, noting every mistake with its line."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from spinefairbench_dataset.errors import Problems
from spinefairbench_dataset.tables import fold_name

from ..records import JsonObject, decode, encode
from ..runs.options import MAX_CONCURRENCY
from .attributes import read_attributes
from .designs import DESIGNS, MAX_REPEATS
from .entries import Entry, read_entries, suggestion
from .functions import located
from .outcomes import read_outcomes
from .prompts import DEFAULT, LOCKED, MAX_PROMPT_CHARACTERS, is_prose
from .records import Running, Scoring, Study

SCHEMA_VERSION = "spinefairbench-study-v1"
MAX_PROMPTS = 50
MAX_LOOKS = 50
# The columns of a table of replies or of text cases, beside those that the study names.
COLUMNS = ("source_id", "patient_id", "report", "wording")
_SYNONYMS = {"limit": "sources", "cases": "dataset"}
_POINTS = " (5 points is 0.05)"

StudySource = str | Path | JsonObject


@dataclass(frozen=True)
class Draft:
    """A study as far as it could be read. Later checks add to its problems, so that all are told at once."""

    study: Study
    root: Entry
    keys: Mapping[str, Entry]

    def at(self, key: str, *inner: str) -> Entry:
        """The entry to blame: the one named, or the nearest that is there."""
        entry = self.keys.get(key, self.root)
        for name in inner:
            entry = entry.value.get(name, entry) if isinstance(entry.value, dict) else entry
        return entry

    def checked(self) -> Study:
        self.root.problems.raise_if_any()
        return self.study


def _prompt(entry: Entry) -> str | None:
    text = entry.text()
    if text and len(text) > MAX_PROMPT_CHARACTERS:
        entry.fault(f"it has over {MAX_PROMPT_CHARACTERS:,} characters", "Shorten it")
    return text


def _prompts(entry: Entry) -> list[str]:
    texts: list[str] = []
    for item in entry.items():
        if (text := _prompt(item)) in texts:
            item.fault("this wording is given twice", "Remove one")
        texts += [text] if text else []
    if len(texts) > MAX_PROMPTS:
        entry.fault(f"there are {len(texts):,}, over the limit of {MAX_PROMPTS}", "Keep fewer")
    return texts


def _path(entry: Entry, folder: Path) -> str | None:
    text = entry.text()
    return text and str((folder / Path(text).expanduser()).resolve())


def _prompt_choice(entry: Entry, folder: Path) -> str | None:
    text = entry.text()
    return text if not text or text in (DEFAULT, LOCKED) or is_prose(text, folder) else _path(entry, folder)


def _reader(entry: Entry, folder: Path) -> str | None:
    text = entry.text()
    return text and located(text, folder)


def _object(entry: Entry) -> object:
    return entry.as_json() if entry.mapping("{name: value}") else None


def _placebo(entry: Entry) -> list[str] | None:
    if isinstance(entry.value, str) and entry.value.lower() in ("true", "false", "yes", "no", "on", "off"):
        return None if entry.flag() else []
    sentences = entry.texts()
    if len(sentences) != 2 or sentences[0] == sentences[1]:
        entry.fault("a placebo is two sentences that differ", "List two that should not matter, or say false")
    return sentences


def _columns(entry: Entry) -> dict[str, str]:
    named = entry.mapping('{source_id: "Accession #"}')
    return {fold_name(name): text for name, heading in named.items() if (text := heading.text())}


def _readers(folder: Path) -> dict[str, Callable[[Entry], object]]:
    """Every key, and how its value is read."""
    path, share = partial(_path, folder=folder), partial(Entry.number, least=0, most=1, hint=_POINTS)
    return {
        "schema_version": partial(Entry.choice, known=[SCHEMA_VERSION]),
        **dict.fromkeys(("title", "model", "scope", "base_url", "judge", "judge_base_url"), Entry.text),
        **dict.fromkeys(("parser", "second_parser"), partial(_reader, folder=folder)),
        **dict.fromkeys(
            ("dataset", "cases", "prices", "vocabulary", "labels", "judge_prices", "judge_out"), path
        ),
        **dict.fromkeys(("images", "skip_incomplete", "source_calls"), Entry.flag),
        **dict.fromkeys(("batch", "allow_remote_images"), Entry.flag),
        **dict.fromkeys(("sources", "limit", "max_tokens", "ray_workers"), Entry.whole),
        **dict.fromkeys(("temperature", "max_cost", "judge_max_cost"), partial(Entry.number, least=0)),
        **dict.fromkeys(("margin", "smallest_effect"), share),
        **dict.fromkeys(("system", "source_prompt"), _prompt),
        **dict.fromkeys(("schema", "model_options"), _object),
        "design": partial(Entry.choice, known=DESIGNS),
        "attributes": read_attributes,
        "prompts": _prompts,
        "prompt": partial(_prompt_choice, folder=folder),
        "outcomes": partial(read_outcomes, folder=folder),
        "primary": lambda entry: list(dict.fromkeys(entry.texts())),
        "placebo": _placebo,
        "columns": _columns,
        "repeats": partial(Entry.whole, most=MAX_REPEATS),
        "looks": partial(Entry.whole, most=MAX_LOOKS),
        "concurrency": partial(Entry.whole, most=MAX_CONCURRENCY),
        "bootstrap_iterations": Entry.whole,
        "seed": partial(Entry.whole, least=0),
    }


def read_study(source: StudySource) -> Draft:
    """Paths are relative to the file, or for a mapping to the working directory."""
    source = Path(source) if isinstance(source, str) else source
    root = read_entries(source, Problems())
    readers = _readers(source.parent if isinstance(source, Path) else Path())
    keys: dict[str, Entry] = {}
    values: dict[str, object] = {}
    for written, entry in root.mapping("dataset: data", readers).items():
        key = _SYNONYMS.get(written, written)
        if keys.setdefault(key, entry) is not entry:
            entry.fault(f"it means the same as {keys[key].key}", "Keep one of the two")
        elif not (entry.is_null and entry.value) and (value := readers[written](entry)) is not None:
            values[key] = value
    groups = {
        name: {field.name: values[field.name] for field in fields(kind) if field.name in values}
        for name, kind in (("run", Running), ("scoring", Scoring))
    }
    draft = Draft(decode(encode(values | groups), Study, root.line), root, keys)
    _check_together(draft)
    return draft


def _check_together(draft: Draft) -> None:
    study = draft.study
    if study.prompts and study.prompt:
        draft.at("prompt").fault("the study has `prompts` too", "Keep one of the two")
    if study.source_prompt and not study.source_calls:
        draft.at("source_prompt").fault("no source call is made", "Add `source_calls: true`, or remove it")
    if study.only_asks and study.source_calls:
        draft.at("source_calls").fault("a study of asks alone makes no report calls", "Remove it")
    if study.sources and study.looks > study.sources:
        draft.at("looks").fault(f"there are only {study.sources:,} sources", "Plan fewer looks")
    if study.design == "edited" and not study.images:
        draft.at("images").fault("the edited design needs its images", "Remove it, or use `design: stated`")
    if not study.dataset or Path(study.dataset).is_dir():
        own = [outcome.name for outcome in study.of_kind("column")]
        names = [*COLUMNS, *map(fold_name, [*(attribute.name for attribute in study.attributes), *own])]
        names += [] if study.attributes else ["age", "sex"]
        for name in sorted(study.columns.keys() - set(names)):
            draft.at("columns", name).fault(f"the study reads no column {name}", suggestion(name, names))
