"""Real DICOM files, and a drawn film to put in them."""

import imagecodecs
import numpy as np
import openjpeg
from PIL import Image, ImageDraw, ImageFilter
from pydicom import dcmread
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import (
    DigitalXRayImageStorageForPresentation,
    ExplicitVRLittleEndian,
    JPEG2000Lossless,
    JPEGExtended12Bit,
    JPEGLossless,
    JPEGLosslessSV1,
    JPEGLSLossless,
    generate_uid,
)


def vertebrae(size):
    """The left, top, right and bottom of the five vertebrae that `film` draws."""
    width, height = size
    return [
        (0.36 * width, (0.1 + 0.16 * n) * height, 0.6 * width, (0.21 + 0.16 * n) * height) for n in range(5)
    ]


def film(seed, size=(96, 144)):
    """Bright vertebrae on mottled soft tissue, with values in [0, 1]."""
    rng = np.random.default_rng(seed)
    mottle = Image.fromarray(rng.integers(0, 110, (18, 12), dtype=np.uint8)).resize(
        size, Image.Resampling.BICUBIC
    )
    for box in vertebrae(size):
        ImageDraw.Draw(mottle).rectangle(box, fill=int(rng.integers(190, 250)))
    smooth = np.asarray(mottle.filter(ImageFilter.GaussianBlur(size[0] / 120))) / 255
    return (smooth + rng.normal(0, 0.01, smooth.shape)).clip(0, 1)


def compress(path, syntax, damage=lambda stream: stream):
    """A copy of an uncompressed file in a JPEG syntax, in several fragments as PACS write them."""
    dataset = dcmread(path)
    bits = dataset.BitsStored
    stored = dataset.pixel_array.astype(f"u{dataset.BitsAllocated // 8}") & (2**bits - 1)
    if syntax == JPEGLSLossless:
        stream = imagecodecs.jpegls_encode(dataset.pixel_array.view(stored.dtype))
    elif syntax == JPEGExtended12Bit:
        stream = imagecodecs.jpeg8_encode(stored, 100, bitspersample=bits)
    else:
        predictor = {JPEGLosslessSV1: 1, JPEGLossless: 6}[syntax]
        stream = imagecodecs.jpeg8_encode(stored, lossless=True, predictor=predictor, bitspersample=bits)
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = encapsulate([damage(bytes(stream))], fragments_per_frame=3, has_bot=False)
    dataset["PixelData"].is_undefined_length = True
    dataset.save_as(path.with_name("compressed"))
    return path.with_name("compressed")


def write_dicom(path, pixels, *, bits=12, codestream_bits=None, **tags):
    """Write grey pixels. `codestream_bits` makes them lossless JPEG 2000 of that precision."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = JPEG2000Lossless if codestream_bits else ExplicitVRLittleEndian
    dataset.SOPClassUID = DigitalXRayImageStorageForPresentation
    dataset.SOPInstanceUID = generate_uid(entropy_srcs=[path.name])
    dataset.Rows, dataset.Columns = pixels.shape
    dataset.SamplesPerPixel, dataset.PhotometricInterpretation = 1, "MONOCHROME2"
    dataset.BitsAllocated, dataset.BitsStored, dataset.HighBit = 8 * pixels.itemsize, bits, bits - 1
    dataset.PixelRepresentation = int(pixels.dtype.kind == "i")
    if codestream_bits:
        dataset.PixelData = encapsulate([openjpeg.encode(pixels, bits_stored=codestream_bits, use_mct=False)])
    else:
        dataset.PixelData = pixels.tobytes()
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path
