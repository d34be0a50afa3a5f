"""What a dataset is, in words, for its card and its Croissant file."""

from dataclasses import dataclass
from importlib.resources import files

import yaml

from .store import PreparedDataset


@dataclass(frozen=True)
class Description:
    name: str
    description: str
    collection: str
    limitations: str
    biases: str
    terms: str
    sensitive: str
    use_cases: str
    social_impact: str
    synthetic: bool
    # The name and, where it has one, the address of each collection that the films came from.
    derived_from: tuple[tuple[str, str | None], ...]


def describe(dataset: PreparedDataset) -> Description:
    texts = yaml.safe_load(files(__package__).joinpath("data/descriptions.yaml").read_text(encoding="utf-8"))
    kind = texts["kinds"][dataset.kind]
    origins = [
        texts["origins"][name] for name in sorted({source.origin for source in dataset.sources.values()})
    ]
    partial = " It is partial: some of the released pairs lack their source." if dataset.partial else ""
    return Description(
        name=kind["name"],
        description=(
            f"{len(dataset.pairs):,} pairs from {len(dataset.sources):,} sources. "
            f"Sources: {'; '.join(origin['name'] for origin in origins)}.{partial} {texts['use_cases']}"
        ),
        collection=kind["collection"],
        limitations=kind["limitations"],
        biases=" ".join([*(origin["biases"] for origin in origins), texts["biases"]]),
        terms=" ".join(origin["terms"] for origin in origins),
        sensitive=" ".join(origin["sensitive"] for origin in origins),
        use_cases=texts["use_cases"],
        social_impact=texts["social_impact"],
        synthetic=any(pair.image for pair in dataset.pairs),
        derived_from=tuple((origin["name"], origin.get("url")) for origin in origins),
    )
