"""The loading script, for `datasets` 3.6. Later releases refuse scripts: use `load_pairs` there.

    load_dataset("./spinefairbench_dataset", artifacts=..., vindr=..., buu=..., trust_remote_code=True)

`datasets` copies this file alone to its cache, so it imports the installed package by name.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import datasets
import pyarrow

from spinefairbench_dataset.export import arrow_batches, arrow_schema, rows_digest
from spinefairbench_dataset.loading import resolve_pairs
from spinefairbench_dataset.provenance import describe


@dataclass
class SpineFairBenchConfig(datasets.BuilderConfig):
    # `datasets` names its cache after the config, so new rows must make a new config.
    rows_digest: str | None = None


class SpineFairBench(datasets.ArrowBasedBuilder):
    """The frozen pairs, resolved against local sources. The arguments are those of `load_pairs`."""

    BUILDER_CONFIG_CLASS = SpineFairBenchConfig

    def __init__(
        self,
        artifacts: str | None = None,
        vindr: str | None = None,
        buu: str | None = None,
        scope: str | None = None,
        **builder_options: Any,
    ) -> None:
        self._pairs = resolve_pairs(artifacts, vindr=vindr, buu=buu, scope=scope)
        super().__init__(**builder_options, rows_digest=rows_digest(self._pairs))

    def _info(self) -> datasets.DatasetInfo:
        about = describe(self._pairs)
        features = datasets.Features.from_arrow_schema(arrow_schema())
        return datasets.DatasetInfo(description=about.description, license=about.terms, features=features)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(datasets.Split.TEST)]

    def _generate_tables(self) -> Iterator[tuple[int, pyarrow.Table]]:
        for number, batch in enumerate(arrow_batches(self._pairs)):
            yield number, pyarrow.Table.from_batches([batch])
