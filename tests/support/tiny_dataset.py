"""A dataset of tiny noise images, for tests of the runner that need no anatomy."""

import random

from PIL import Image

from spinefairbench_dataset.records import CELLS, SHAM, Pair, Source
from spinefairbench_dataset.store import PreparedDataset, store_image


def tiny_dataset(root, sources=2, *, edits=True, shams=False, origin="own", size=(16, 16), seed=0, **fields):
    rng = random.Random(seed)

    def image(source_id, name):
        return store_image(
            root, source_id, name, Image.frombytes("L", size, rng.randbytes(size[0] * size[1]))
        )

    ids = [f"s{number:03}" for number in range(sources)]
    cells = [*CELLS, SHAM] if shams else list(CELLS)
    dataset = PreparedDataset(
        root=root,
        kind=fields.pop("kind", "own"),
        sources={name: Source(name, image(name, "source"), origin, patient_id=f"p-{name}") for name in ids},
        pairs=[Pair(name, cell, image(name, cell) if edits else None) for name in ids for cell in cells],
        **fields,
    )
    dataset.save()
    return dataset
