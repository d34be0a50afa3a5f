"""`prepare` against a serial pydicom loop, on full-size DICOMs: speed, memory, and a second run.

python -m benchmarks.prepare
"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import loky
import numpy as np
import psutil

from tests.support.dicom import film, write_dicom

FILM_SIZE = (1600, 2500)
COUNT = 60

# The loop that VinDr's owners describe, saving at our own quick PNG level so that the level is no advantage.
SERIAL_LOOP = """
import sys, pathlib, numpy, pydicom, PIL.Image
from pydicom.pixels import apply_voi_lut
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    dataset = pydicom.dcmread(path)
    pixels = apply_voi_lut(dataset.pixel_array, dataset)
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        pixels = pixels.max() - pixels
    pixels = pixels - pixels.min()
    grey = (pixels / pixels.max() * 255).astype(numpy.uint8)
    PIL.Image.fromarray(grey).save(f"{sys.argv[2]}/{path.stem}.png", compress_level=1)
"""


def make_films(folder: Path, count: int) -> Path:
    """Half are MONOCHROME1 JPEG 2000, and half uncompressed."""
    for number in range(count):
        path = folder / f"{number:04}.dicom"
        if number >= 2:
            shutil.copyfile(folder / f"{number % 2:04}.dicom", path)
            continue
        write_dicom(
            path,
            (4095 * film(number, FILM_SIZE)).astype(np.uint16),
            codestream_bits=12 if number else None,
            PhotometricInterpretation="MONOCHROME1" if number else "MONOCHROME2",
            WindowCenter=2000,
            WindowWidth=3600,
        )
    return folder


def measure(*words: object) -> tuple[float, float]:
    """A Python process's wall seconds, and the peak MiB of it and its workers together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        # Sampling is rare, since it takes time from the workers' cores.
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{words[:3]} exited with {process.returncode}")
    return time.perf_counter() - start, peak / 2**20


def prepare(images: Path, out: Path) -> tuple[float, float]:
    return measure("-m", "spinefairbench_harness", "prepare", "--images", images, "--out", out)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        many, few = make_films(root / "many", COUNT), make_films(root / "few", COUNT // 10)
        serial, _ = measure("-c", SERIAL_LOOP, many, root)
        ours, memory = prepare(many, root / "data")
        written = {path: path.stat().st_mtime_ns for path in (root / "data").rglob("*")}
        again, _ = prepare(many, root / "data")
        rewritten = sum(written.get(path) != path.stat().st_mtime_ns for path in (root / "data").rglob("*"))
        _, small_memory = prepare(few, root / "small")
    print(
        f"{COUNT} DICOMs of {FILM_SIZE[0]} × {FILM_SIZE[1]} on {loky.cpu_count()} cores, as whole processes"
    )
    print(f"serial loop {serial:.1f} s, prepare {ours:.1f} s: {serial / ours:.2f}× (target: at least 1.7×)")
    print(
        f"peak memory {small_memory:.0f} MiB for {COUNT // 10} files, {memory:.0f} MiB for {COUNT}: "
        f"{memory / small_memory:.2f}× (target: flat, under 1.25×)"
    )
    print(f"second prepare {again:.1f} s, {rewritten} files rewritten (target: 0)")


if __name__ == "__main__":
    main()
