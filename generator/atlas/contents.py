"""What an atlas's file holds, read without PyTorch."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems, require
from spinefairbench_dataset.records import Source

ATLAS_FILE = "atlas.safetensors"
SCHEMA_VERSION = "spinefairbench-atlas-v1"


def projection(view: str | None) -> str:
    """The films that are alike enough to share an atlas."""
    return "frontal" if view in ("AP", "PA") else (view or "unknown").lower()


@dataclass(frozen=True)
class AtlasContents:
    projections: list[str]
    resolution: int
    # The network that the changes were refined against, and that therefore cannot judge them.
    teacher: str | None

    def header(self) -> dict[str, str]:
        # One key, since safetensors writes several in any order and the file's hash must repeat.
        return {SCHEMA_VERSION: json.dumps(vars(self))}

    @classmethod
    def read(cls, path: Path) -> "AtlasContents":
        safetensors = require("safetensors", "generator")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                return cls(**json.loads(file.metadata()[SCHEMA_VERSION]))
        except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError):
            raise InputError(
                f"{path}: missing, damaged, or not in the format {SCHEMA_VERSION}. "
                "Run its `train` command again, or upgrade SpineFairBench."
            ) from None

    def check_views(self, sources: Iterable[Source]) -> None:
        problems = Problems()
        for name, count in Counter(projection(source.view) for source in sources).items():
            if name not in self.projections:
                problems.add(
                    f"view {name}",
                    f"{count:,} source(s) have it, but the atlas knows only {', '.join(self.projections)}",
                    "Correct the view in their metadata, leave them out, or train on such films too",
                )
        problems.raise_if_any()
