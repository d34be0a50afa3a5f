"""Which model to ask, where to keep its replies, and within what limits."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from spinefairbench_dataset.errors import Problems

from ..providers import Model, load_provider
from ..providers.base import Provider
from ..providers.messages import Settings

MAX_CONCURRENCY = 1024


@dataclass(frozen=True)
class RunOptions:
    """The flags that `run`, `mitigate` and `probe` share. None leaves a choice to the plan or the provider.

    Plans collected with the same object share one loaded model.
    """

    # `PROVIDER/NAME`, a `Provider`, or a function from a `Request` to the report's text.
    model: Model
    out: str | Path
    temperature: float | None = None
    max_tokens: int | None = None
    base_url: str | None = None
    model_options: Settings = field(default_factory=dict)
    # Calls in flight: threads for a server, the batch size for a model in process.
    concurrency: int | None = None
    # In US dollars, over every plan and restart of the run.
    max_cost: float | None = None
    prices: str | Path | None = None
    dry_run: bool = False
    batch: bool = False
    allow_remote_images: bool = False
    # Copies of the model on a Ray cluster.
    ray_workers: int | None = None

    def __post_init__(self) -> None:
        problems = Problems()
        for name, least in [("temperature", 0), ("max_cost", 0), ("max_tokens", 1), ("ray_workers", 1)]:
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                problems.add(f"--{name.replace('_', '-')}", f"it is {value}", f"Give {least} or more")
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            problems.add("--concurrency", f"it is {self.concurrency}", f"Give 1 to {MAX_CONCURRENCY:,}")
        if self.batch and self.ray_workers:
            problems.add("--batch", "it cannot be used with --ray-workers", "Leave one out")
        problems.raise_if_any()

    @property
    def folder(self) -> Path:
        return Path(self.out)

    @property
    def model_name(self) -> str:
        return self._loaded[0]

    @property
    def provider(self) -> Provider:
        return self._loaded[1]

    @property
    def in_process(self) -> bool:
        return self.provider.in_process or self.provider.simulated

    @cached_property
    def _loaded(self) -> tuple[str, Provider]:
        return load_provider(self.model, self.base_url, self.model_options)
