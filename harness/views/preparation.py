"""What `prepare` found."""

import shlex
from collections import Counter
from collections.abc import Iterator

from spinefairbench_dataset.output import Preparation
from spinefairbench_dataset.sources import COLLECTIONS
from spinefairbench_dataset.store import PreparedDataset

from ..document import Block, Cell, Column, Document, Headline, Hint, Note, Paragraph, Table


def preparation_view(preparation: Preparation, out: str) -> Document:
    """`out` is the folder, as the user named it."""
    dataset = preparation.dataset
    sources = dataset.sources.values()
    known = {
        "age": sum(source.age is not None for source in sources),
        "sex": sum(source.sex is not None for source in sources),
        "patient": sum(source.patient_id is not None for source in sources),
        "labels": sum(bool(source.assessed) for source in sources),
    }
    for name, count in Counter(name for source in sources for name in source.extra).items():
        known[f"{{{name}}}"] = count
    what = "simulated phantoms" if dataset.kind == "phantoms" else "sources"
    design = "stated" if dataset.kind == "own" else "edited"
    blocks: list[Block] = [
        Headline(
            f"Prepared {len(sources):,} {what} and {len(dataset.pairs):,} pairs in {out}"
            + (" (partial)." if dataset.partial else ".")
        ),
        Paragraph(
            f"Rendered {preparation.rendered:,}, already done {preparation.reused:,}, "
            f"skipped as unreadable {len(preparation.skipped):,}. "
            f"Sources with known {', '.join(f'{name} {count:,}' for name, count in known.items())}."
        ),
        *(_release(dataset) if dataset.kind == "release" else ()),
        *map(Note, preparation.notes),
        Hint(
            f"Next: spinefairbench run --dataset {shlex.quote(out)} --design {design} "
            "--model PROVIDER/NAME --out RUN"
        ),
    ]
    return Document("Prepared dataset", blocks)


def _release(dataset: PreparedDataset) -> Iterator[Block]:
    provenance = dataset.provenance
    if checked := provenance["bundle"]["files_checked"]:
        yield Paragraph(f"The bundle's {checked:,} checksums hold.")
    collections: list[list[Cell]] = []
    gaps: list[Block] = []
    for origin, name in COLLECTIONS.items():
        found, best = provenance["collections"][origin], provenance["alignment"].get(origin, [{}])[0]
        recipe = "{fit}, {polarity} polarity, {window} window".format(**best) if best else None
        collections.append([name, found["found"], len(found["missing"]), recipe, best.get("ssim")])
        if found["missing"] and found["given"]:
            gaps.append(
                Note(f"Missing from {name}, such as: {found['missing'][0]}. dataset.json lists them all.")
            )
        elif found["missing"]:
            gaps.append(Hint(f"Add --{origin} to join the pairs from {name}."))
    yield Table(
        "collections",
        "The released pairs' sources, and the rendering of them that agrees best with their edits.",
        [
            Column("Sources"),
            Column("Found", ","),
            Column("Missing", ","),
            Column("Rendering"),
            Column("SSIM", ".3f"),
        ],
        collections,
    )
    present = {pair.pair_id for pair in dataset.pairs}
    yield Table(
        "scopes",
        "The pairs of each scope that this dataset holds.",
        [Column("Scope"), Column("Pairs here", ","), Column("Of", ",")],
        [
            [name + " (default)" * (name == dataset.default_scope), len(present & set(ids)), len(ids)]
            for name, ids in dataset.scopes.items()
        ],
    )
    yield from gaps
