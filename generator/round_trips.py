"""Editing there and back. `generate` tries it on a few sources, since `edit-strength` has no generator."""

from dataclasses import dataclass

from spinefairbench_dataset.store import PreparedDataset

# In a generated dataset's provenance: a `RoundTrip` by source id.
PROVENANCE_KEY = "round_trips"


@dataclass(frozen=True)
class RoundTrip:
    """Mean distances from the source, in grey levels: of its edit to `cell`, and of that edited back."""

    cell: str
    there: float
    back: float


def restored_shares(dataset: PreparedDataset) -> dict[str, float]:
    """By source id: 1 if the way back ends at the source, and 0 if it ends no nearer than the edit."""
    trips = {name: RoundTrip(**trip) for name, trip in dataset.provenance.get(PROVENANCE_KEY, {}).items()}
    return {
        pair.source_id: 1 - trip.back / trip.there
        for pair in dataset.pairs
        if (trip := trips.get(pair.source_id)) and trip.cell == pair.cell and trip.there
    }
