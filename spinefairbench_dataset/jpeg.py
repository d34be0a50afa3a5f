"""A pydicom decoding plug-in for lossless JPEG, 12-bit JPEG and JPEG-LS, by way of imagecodecs.

Of pydicom's own plug-ins for these, one is under the GPL and the other lacks 12-bit JPEG.
"""

import struct
from typing import Any

import imagecodecs
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels.decoders.base import Decoder, DecodeRunner

SYNTAXES = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes)

_START_OF_FRAME = frozenset({0xC0, 0xC1, 0xC2, 0xC3, 0xF7})
_END_OF_IMAGE = b"\xff\xd9"


def pixel_array(dataset: pydicom.Dataset) -> NDArray[Any]:
    # A decoder of our own leaves pydicom as it was for the rest of the program.
    decoder = Decoder(dataset.file_meta.TransferSyntaxUID)
    decoder.add_plugin("imagecodecs", (__name__, "decode_frame"))
    return decoder.as_array(dataset, index=0)[0]


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(stream: bytes, runner: DecodeRunner) -> bytearray:
    # The header's size has passed the pixel limit, and the stream could claim any other.
    if _frame_size(stream) != (runner.rows, runner.columns, runner.samples_per_pixel):
        raise ValueError("the stream's size is not the header's")
    # libjpeg fills the rest of a cut stream with grey.
    if _END_OF_IMAGE not in stream[stream.rfind(b"\xff\xda") :]:
        raise ValueError("the stream is cut short")
    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(stream)
    else:
        # With the same space in and out, colours stay as stored, for pydicom to convert by the header.
        space = "RGB" if runner.samples_per_pixel == 3 else None
        pixels = imagecodecs.jpeg8_decode(stream, colorspace=space, outcolorspace=space)
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * pixels.itemsize)
    return bytearray(pixels.tobytes())


def _frame_size(stream: bytes) -> tuple[int, ...]:
    """Rows, columns and components (ITU-T T.81, B.2.2)."""
    at = 2
    while (marker := stream[at + 1]) not in _START_OF_FRAME:
        at += 1 if marker == 0xFF else 2 + int.from_bytes(stream[at + 2 : at + 4])
    return struct.unpack_from(">HHB", stream, at + 5)
