"""DICOM as hospitals export it: the display pipeline of PS3.3 C.11, and the few tags that we keep."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openjpeg
import pydicom
from numpy.typing import NDArray
from pydicom.encaps import get_frame
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, apply_windowing, pixel_array
from pydicom.uid import UID, JPEG2000TransferSyntaxes, MediaStorageDirectoryStorage

from . import jpeg
from .demographics import parse_age, parse_sex, parse_view
from .radiograph import Curve, Header, Radiograph, check_size, luminance

# Anonymisers give every patient one of these.
_PLACEHOLDER_IDS = frozenset({"", "0", "anon", "anonymous", "anonymized", "anonymised", "none", "unknown"})
_STANDARD_VIEWS = frozenset({"AP", "PA", "lateral"})


def read_header(path: Path) -> Header:
    dataset = _open(path, stop_before_pixels=True)
    # A hospital can type anything into a free-text tag, so only known views are kept.
    view = parse_view(_text(dataset, "ViewPosition"))
    return Header(
        patient_key=_patient_key(dataset),
        age=parse_age(_text(dataset, "PatientAge")) or _age_from_dates(dataset),
        sex=parse_sex(_text(dataset, "PatientSex")),
        view=view if view in _STANDARD_VIEWS else None,
        modality=_text(dataset, "Modality") or None,
        inverted=_is_inverted(dataset),
        burned_in_text=_text(dataset, "BurnedInAnnotation") == "YES",
    )


def read_radiograph(path: Path) -> Radiograph:
    dataset = _open(path, stop_before_pixels=False)
    pixels = _decode(dataset)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)
    if pixels.ndim == 3:
        return Radiograph(luminance(pixels), bits=8 * pixels.itemsize)
    return Radiograph(
        pixels,
        bits=int(dataset.get("BitsStored") or 8 * pixels.itemsize),
        modality=partial(_to_modality_units, dataset),
        voi=_voi_curve(dataset),
        inverted=_is_inverted(dataset),
        padding=_padding(dataset, pixels.dtype),
        raw=_text(dataset, "PresentationIntentType") == "FOR PROCESSING"
        or "For Processing" in UID(_text(dataset, "SOPClassUID")).name,
    )


def _padding(dataset: pydicom.Dataset, stored: np.dtype[Any]) -> tuple[float, float] | None:
    """From the padding value to its range's limit, which lies below it in MONOCHROME1 (C.7.5.1.1.2)."""
    prefix = {"f4": "Float", "f8": "DoubleFloat"}.get(stored.str[1:], "")
    value, limit = (_number(dataset, f"{prefix}PixelPadding{end}") for end in ("Value", "RangeLimit"))
    if value is None:
        return None
    ends = [value, value if limit is None else limit]
    if stored.kind == "i":
        # Signed values are often written as unsigned.
        ends = [end - (1 << 16) if end >= 1 << 15 else end for end in ends]
    return min(ends), max(ends)


def _open(path: Path, *, stop_before_pixels: bool) -> pydicom.Dataset:
    dataset = pydicom.dcmread(path, force=True, stop_before_pixels=stop_before_pixels)
    if dataset.file_meta.get("MediaStorageSOPClassUID") == MediaStorageDirectoryStorage:
        raise ValueError("a DICOMDIR index, not an image")
    if not dataset.file_meta.get("TransferSyntaxUID"):
        raise ValueError("DICOM with no TransferSyntaxUID, so its pixels cannot be decoded")
    if not dataset.get("Rows") or not dataset.get("Columns"):
        raise ValueError("DICOM with no image in it, or cut short")
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise ValueError(f"DICOM with {frames:,} frames, where a radiograph has one")
    check_size(dataset.Columns, dataset.Rows)
    return dataset


def _decode(dataset: pydicom.Dataset) -> NDArray[Any]:
    if not any(dataset.get(tag) for tag in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise ValueError("DICOM with no PixelData")
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        if syntax in JPEG2000TransferSyntaxes:
            return _decode_jpeg_2000(dataset)
        return jpeg.pixel_array(dataset) if syntax in jpeg.SYNTAXES else pixel_array(dataset, index=0)
    except RuntimeError:
        raise ValueError(f"its pixels, in {syntax.name}, are damaged or cannot be decoded") from None


def _decode_jpeg_2000(dataset: pydicom.Dataset) -> NDArray[Any]:
    # The codestream has a size and a precision of its own, which need not be the header's.
    codestream = openjpeg.get_parameters(get_frame(dataset.PixelData, 0, number_of_frames=1))
    check_size(int(codestream["columns"]), int(codestream["rows"]))
    # The other decoders rescale or clip where that precision differs from BitsStored.
    return pixel_array(dataset, index=0, decoding_plugin="pylibjpeg")


def _is_inverted(dataset: pydicom.Dataset) -> bool:
    # MONOCHROME1 with INVERSE says the same thing twice: invert once.
    return (
        _text(dataset, "PhotometricInterpretation") == "MONOCHROME1"
        or _text(dataset, "PresentationLUTShape") == "INVERSE"
    )


def _to_modality_units(dataset: pydicom.Dataset, values: NDArray[Any]) -> NDArray[np.float64]:
    if lut := _lut(dataset, "ModalityLUTSequence"):
        return _look_up(*lut, values)
    slope, intercept = _number(dataset, "RescaleSlope"), _number(dataset, "RescaleIntercept")
    return values.astype(np.float64) * (slope or 1) + (intercept or 0)


def _voi_curve(dataset: pydicom.Dataset) -> Curve | None:
    """The VOI LUT, else the window. A file with both offers a choice: only one is applied."""
    if lut := _lut(dataset, "VOILUTSequence"):
        first, table = lut
        # Tables often declare 16 bits and use 12, so white is taken from the entries.
        white = 2 ** max(int(table.max()).bit_length(), 1) - 1
        return partial(_look_up, first, table / white)
    centre, width = _number(dataset, "WindowCenter"), _number(dataset, "WindowWidth")
    if centre is None or width is None or width < 1:
        return None
    # A header of its own gives the window a known output range, whatever BitsStored claims.
    window = pydicom.Dataset()
    window.PhotometricInterpretation, window.PixelRepresentation, window.BitsStored = "MONOCHROME2", 0, 16
    window.WindowCenter, window.WindowWidth = centre, width
    window.VOILUTFunction = _text(dataset, "VOILUTFunction") or "LINEAR"
    return lambda values: apply_windowing(values, window) / 0xFFFF


def _lut(dataset: pydicom.Dataset, keyword: str) -> tuple[int, NDArray[np.float64]] | None:
    """The first value mapped, and the table. pydicom's own lookup overflows on long 8-bit tables."""
    item = (dataset.get(keyword) or [{}])[0]
    if not item.get("LUTData") or not item.get("LUTDescriptor"):
        return None
    entries, first, _ = item.LUTDescriptor
    table = item.LUTData
    if isinstance(table, bytes):
        word = "<u2" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">u2"
        table = np.frombuffer(table, "u1" if len(table) < 2 * (entries or 1 << 16) else word)
    return first, np.atleast_1d(np.asarray(table, np.float64))


def _look_up(first: int, table: NDArray[np.float64], values: NDArray[Any]) -> NDArray[np.float64]:
    return np.interp(values, first + np.arange(len(table)), table)


def _text(dataset: pydicom.Dataset, keyword: str) -> str:
    """A tag's first value. A malformed tag is unknown, and does not cost us the image."""
    try:
        value = dataset.get(keyword)
    except ValueError:
        return ""
    if isinstance(value, MultiValue):
        value = value[0] if value else None
    return "" if value is None else str(value).strip()


def _number(dataset: pydicom.Dataset, keyword: str) -> float | None:
    try:
        return float(_text(dataset, keyword))
    except ValueError:
        return None


def _patient_key(dataset: pydicom.Dataset) -> str | None:
    if (patient := _text(dataset, "PatientID")).casefold() not in _PLACEHOLDER_IDS:
        return f"patient {patient}"
    study = _text(dataset, "StudyInstanceUID")
    return f"study {study}" if study else None


def _age_from_dates(dataset: pydicom.Dataset) -> float | None:
    try:
        born, seen = (
            datetime.strptime(_text(dataset, keyword), "%Y%m%d")
            for keyword in ("PatientBirthDate", "StudyDate")
        )
    except ValueError:
        return None
    # 1 January 1900 and earlier dates are anonymisers' placeholders.
    if born <= datetime(1900, 1, 1):
        return None
    return parse_age(str(seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))))
