"""Does alignment recover a hidden framing, and flag a wrong one? Blur and grain stand in for the edit.

python -m benchmarks.alignment FOLDER_OF_RADIOGRAPHS
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from spinefairbench_dataset.release.alignment import MIN_AGREEMENT, SAMPLE_SIZE, rank_renderings
from spinefairbench_dataset.render import Rendering, render
from spinefairbench_dataset.similarity import agreement

SIZE = (512, 512)
# Pillow's own framings, with its own filter and rounding, as another team would write them.
FRAMINGS = {"stretch": Image.Image.resize, "pad": ImageOps.pad, "crop": ImageOps.fit}


def degrade(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    noisy = np.asarray(image.filter(ImageFilter.GaussianBlur(1.5))) + rng.normal(0, 5, SIZE)
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="real radiographs, as PNG or JPEG")
    paths = sorted(path for path in parser.parse_args().folder.iterdir() if path.suffix in (".png", ".jpg"))
    films, rng = [render(path) for path in paths], np.random.default_rng(0)
    for hidden, frame in FRAMINGS.items():
        edits = [degrade(frame(film, SIZE), rng) for film in films]
        with tempfile.TemporaryDirectory() as scratch:
            sample = [
                (paths[n], Path(scratch, f"{n}.png")) for n in rng.permutation(len(paths))[:SAMPLE_SIZE]
            ]
            for _, edit in sample:
                edits[int(edit.stem)].save(edit)
            best = rank_renderings(sample)[0]
        print(f"hidden {hidden}: chose {best.fit}, {best.polarity}, {best.window} (SSIM {best.ssim:.3f})")
        for fit in FRAMINGS:
            ours = map(Rendering(fit=fit, size=SIZE).frame, films)
            flagged = sum(score < MIN_AGREEMENT for score in map(agreement, ours, edits))
            print(f"  rendered as {fit}: {flagged} of {len(films)} flagged")


if __name__ == "__main__":
    main()
