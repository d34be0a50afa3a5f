import itertools
import struct
import zlib
from importlib.resources import files

import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image
from pydicom import uid
from pydicom.dataset import Dataset

from spinefairbench_dataset import radiograph
from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.render import Rendering, read_headers, render
from tests.support.dicom import compress, film, write_dicom

RAMP = np.arange(4096, dtype=np.uint16).reshape(64, 64)


def grey(path):
    image = render(path)
    assert image.mode == "L"
    return np.asarray(image).astype(int)


def sample(name):
    return files("data_store") / "data" / name


def assert_shows(path, brightness):
    assert np.abs(grey(path) - 255 * brightness).max() <= 0.51


def lut(table, bits, first=0):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", [len(table), first, bits])
    item.add_new("LUTData", "OW", table.astype("<u2").tobytes())
    return [item]


@pytest.mark.parametrize(("name", "mean"), [("RG1_J2KI.dcm", 192.2), ("RG3_J2KR.dcm", 177.5)])
def test_real_monochrome1_radiographs_are_windowed_then_inverted(name, mean):
    assert grey(sample(name)).mean() == pytest.approx(mean, abs=0.1)


@pytest.mark.parametrize(
    ("photometric", "shape", "inverted"),
    [
        ("MONOCHROME1", None, True),
        ("MONOCHROME1", "INVERSE", True),
        ("MONOCHROME2", "INVERSE", True),
        ("MONOCHROME2", "IDENTITY", False),
    ],
)
def test_a_negative_is_inverted_once(tmp_path, photometric, shape, inverted):
    path = write_dicom(
        tmp_path / "a", RAMP, PhotometricInterpretation=photometric, PresentationLUTShape=shape
    )
    assert_shows(path, 1 - RAMP / 4095 if inverted else RAMP / 4095)


@pytest.mark.parametrize("tagged", [12, 14, 16])
@pytest.mark.parametrize("window", [{}, {"WindowCenter": 8000, "WindowWidth": 12000}])
def test_jpeg_2000_of_another_precision_equals_its_uncompressed_twin(tmp_path, tagged, window):
    pixels = (16383 * film(0)).astype(np.uint16)
    packed = write_dicom(tmp_path / "packed", pixels, bits=tagged, codestream_bits=14, **window)
    assert np.array_equal(grey(packed), grey(write_dicom(tmp_path / "plain", pixels, bits=14, **window)))


@pytest.mark.parametrize("syntax", [uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless])
@pytest.mark.parametrize(("kind", "bits"), [("u1", 8), ("u2", 10), ("u2", 15), ("i2", 12), ("i2", 16)])
def test_lossless_jpeg_equals_its_uncompressed_twin(tmp_path, syntax, kind, bits):
    pixels = ((2**bits - 1) * film(0) - 2 ** (bits - 1) * (kind == "i2")).astype(kind)
    plain = write_dicom(tmp_path / "plain", pixels, bits=bits, PhotometricInterpretation="MONOCHROME1")
    assert np.array_equal(grey(compress(plain, syntax)), grey(plain))


def test_12_bit_lossy_jpeg_is_close_to_its_uncompressed_twin(tmp_path):
    plain = write_dicom(tmp_path / "plain", (4095 * film(0)).astype(np.uint16))
    assert np.abs(grey(compress(plain, uid.JPEGExtended12Bit)) - grey(plain)).max() <= 1


@pytest.mark.parametrize(
    ("name", "twin", "error"),
    [
        ("MR_small_jpeg_ls_lossless.dcm", "MR_small.dcm", 0),
        ("SC_rgb_jpeg_gdcm.dcm", "SC_rgb_rle.dcm", 0),
        ("SC_rgb_jls_lossy_line.dcm", "SC_rgb_rle.dcm", 3),
    ],
)
def test_other_encoders_files_equal_their_twins(name, twin, error):
    folder = files("pydicom") / "data" / "test_files"
    assert np.abs(grey(folder / name) - grey(folder / twin)).max() <= error


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGExtended12Bit, uid.JPEGLSLossless])
@pytest.mark.parametrize(
    "damage",
    [
        lambda stream: stream[: len(stream) // 2],
        lambda stream: stream.replace(struct.pack(">HHB", 64, 64, 1), struct.pack(">HHB", 32, 128, 1), 1),
        lambda stream: bytes(60),
    ],
)
def test_a_damaged_jpeg_stream_is_never_shown(tmp_path, syntax, damage):
    with pytest.raises(InputError, match=r"compressed: its pixels.*damaged"):
        render(compress(write_dicom(tmp_path / "plain", RAMP), syntax, damage))


@pytest.mark.parametrize(
    "name",
    ["JPEG-LL.dcm", "JPGLosslessP14SV1_1s_1f_8b.dcm", "OBXXXX1A.dcm", "SC_rgb_16bit.dcm", "mlut_18.dcm"],
)
def test_other_encodings_fill_the_grey_range(name):
    assert np.ptp(grey(sample(name))) > 200


@pytest.mark.parametrize("window", [{}, {"WindowCenter": 500, "WindowWidth": 100}])
@pytest.mark.parametrize("bits", [8, 12, 16])
def test_a_voi_lut_is_applied_once_and_wins_over_a_window(tmp_path, window, bits):
    table = np.rint(np.sqrt(np.arange(4000) / 3999) * (2**bits - 1))
    path = write_dicom(tmp_path / "a", RAMP, VOILUTSequence=lut(table, bits, first=50), **window)
    assert_shows(path, table[(RAMP.astype(int) - 50).clip(0, 3999)] / (2**bits - 1))


def test_a_sigmoid_window_is_a_sigmoid(tmp_path):
    path = write_dicom(tmp_path / "a", RAMP, WindowCenter=2000, WindowWidth=900, VOILUTFunction="SIGMOID")
    assert_shows(path, 1 / (1 + np.exp(-4 * (RAMP - 2000.0) / 900)))


def test_the_first_window_is_applied_to_rescaled_signed_values(tmp_path):
    stored = RAMP.astype(np.int16) - 2048
    tags = {"RescaleSlope": 2, "RescaleIntercept": 100, "WindowCenter": [300, 0], "WindowWidth": [2001, 9]}
    path = write_dicom(tmp_path / "a", stored, **tags)
    assert_shows(path, ((2.0 * stored + 100 - 299.5) / 2000 + 0.5).clip(0, 1))


@pytest.mark.parametrize(("centre", "width"), [(30000, 100), (2000, 0), (None, None)])
def test_a_useless_window_gives_way_to_the_pixels_own_range(tmp_path, centre, width):
    assert_shows(write_dicom(tmp_path / "a", RAMP, WindowCenter=centre, WindowWidth=width), RAMP / 4095)


def test_padding_does_not_squeeze_the_range(tmp_path):
    pixels = RAMP + 30000
    pixels[0] = 0
    path = write_dicom(tmp_path / "a", pixels, bits=16, PixelPaddingValue=0)
    assert_shows(path, ((pixels - 30064.0) / 4031).clip(0, 1))


def test_dicom_is_known_by_content_even_without_a_preamble(tmp_path):
    path = write_dicom(tmp_path / "scan.jpg", RAMP)
    (tmp_path / "bare").write_bytes(path.read_bytes()[132:])
    assert_shows(path, RAMP / 4095)
    assert_shows(tmp_path / "bare", RAMP / 4095)


@pytest.mark.parametrize("scale", [1, 16])
@pytest.mark.parametrize("suffix", ["png", "tiff"])
def test_a_16_bit_ramp_keeps_256_levels(tmp_path, scale, suffix):
    Image.fromarray(RAMP * scale).save(tmp_path / f"a.{suffix}")
    assert_shows(tmp_path / f"a.{suffix}", RAMP / 4095)


@pytest.mark.parametrize(("colour_type", "greys", "alphas"), [(2, 3, 0), (4, 1, 1), (6, 3, 1)])
def test_16_bit_png_with_several_channels_keeps_its_low_bits(tmp_path, colour_type, greys, alphas):
    pixels = np.dstack([RAMP] * greys + [np.full_like(RAMP, 0xFFFF)] * alphas).astype(">u2")
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 64, 64, 16, colour_type, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)),
        b"IEND",
    ]
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert_shows(tmp_path / "a.png", RAMP / 4095)


def test_8_bit_values_are_kept_and_transparency_is_black(tmp_path):
    Image.fromarray(np.array([[[90, 90, 90, 255], [255, 255, 255, 0], [120, 120, 120, 255]]], np.uint8)).save(
        tmp_path / "a.png"
    )
    assert grey(tmp_path / "a.png").tolist() == [[90, 0, 120]]


def test_a_rotated_jpeg_is_turned_upright(tmp_path):
    upright = (255 * film(1)).astype(np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "a.jpg", exif=exif, quality=98)
    assert np.abs(grey(tmp_path / "a.jpg") - upright).mean() < 2


def test_size_is_the_longer_side(tmp_path):
    path = write_dicom(tmp_path / "a", RAMP.reshape(128, 32))
    assert (render(path).size, render(str(path), 64).size) == ((32, 128), (16, 64))
    with pytest.raises(InputError, match="out of range"):
        render(path, 10**6)


@pytest.mark.parametrize("fit", ["keep", "stretch", "pad", "crop"])
@pytest.mark.parametrize("size", [(300, 500), (500, 300)])
def test_a_point_lands_where_its_pixels_do(fit, size):
    image = Image.new("L", size)
    image.paste(255, (190, 170, 210, 190))
    rendering = Rendering(fit=fit, size=(200, 200))
    picture = np.asarray(rendering.frame(image))
    rows, columns = np.nonzero(picture > 127)
    seen = ((columns.mean() + 0.5) / picture.shape[1], (rows.mean() + 0.5) / picture.shape[0])
    assert rendering.locate((200, 180), size) == pytest.approx(seen, abs=0.005)


@pytest.mark.parametrize(
    ("tags", "age", "sex"),
    [
        ({"PatientAge": "042Y", "PatientSex": "F"}, 42, "female"),
        ({"PatientAge": "42", "PatientSex": "M"}, 42, "male"),
        ({"PatientAge": "018M", "PatientSex": "O"}, 1.5, None),
        ({"PatientAge": "000Y", "PatientSex": ""}, None, None),
        ({"PatientAge": "Y"}, None, None),
        ({}, None, None),
        ({"PatientBirthDate": "19600602", "StudyDate": "20200601"}, 59, None),
        ({"PatientBirthDate": "19000101", "StudyDate": "20150601"}, None, None),
    ],
)
@pytest.mark.filterwarnings("ignore:Invalid value for VR")
def test_age_and_sex_are_read_or_unknown(tmp_path, tags, age, sex):
    path = write_dicom(tmp_path / "a", RAMP, **tags)
    header = read_headers([path])[0][path]
    assert (header.age, header.sex) == (age, sex)


def test_each_unreadable_file_is_named_with_its_cause(tmp_path):
    good = write_dicom(tmp_path / "good", RAMP)
    dataset = pydicom.dcmread(good)
    del dataset.PixelData
    dataset.save_as(tmp_path / "PixelData")
    dataset = pydicom.dcmread(good)
    del dataset.file_meta.TransferSyntaxUID
    dataset.save_as(tmp_path / "TransferSyntaxUID")
    write_dicom(tmp_path / "frames", RAMP, NumberOfFrames=2)
    write_dicom(tmp_path / "limit", RAMP, Rows=60000, Columns=60000)
    (tmp_path / "cut short").write_bytes(
        write_dicom(tmp_path / "j", RAMP, codestream_bits=12).read_bytes()[:-99]
    )
    (tmp_path / "not a DICOM").write_bytes(b"")
    (tmp_path / "not a file").mkdir()
    for cause in (
        "PixelData",
        "TransferSyntaxUID",
        "frames",
        "limit",
        "cut short",
        "not a DICOM",
        "not a file",
        "No such",
    ):
        with pytest.raises(InputError, match=f"{cause}: .*{cause}"):
            render(tmp_path / cause)


def test_a_picture_past_the_pixel_limit_is_refused(tmp_path, monkeypatch):
    Image.fromarray(RAMP).save(tmp_path / "a.png")
    monkeypatch.setattr(radiograph, "MAX_PIXELS", 4095)
    with pytest.raises(InputError, match="64 × 64 pixels is past the limit"):
        render(tmp_path / "a.png")


# How each orientation stores an upright picture (TIFF 6.0, tag 274).
STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.T,
    6: lambda a: a.T[::-1],
    7: lambda a: a.T[::-1, ::-1],
    8: lambda a: a.T[:, ::-1],
}


@pytest.mark.parametrize("orientation", STORED)
def test_a_tiff_is_upright_and_positive_however_it_is_stored(tmp_path, orientation):
    upright = RAMP.reshape(128, 32) / 4095
    for (kind, white), compression, order, colour in itertools.product(
        [("u1", 255), ("u2", 4095), ("f4", 1)],
        [None, "lzw"],
        "<>",
        ["minisblack", "miniswhite", "rgb", "planes"],
    ):
        shown = upright if kind == "f4" else np.rint(upright * white) / white
        stored = STORED[orientation](white * (1 - shown if colour == "miniswhite" else shown))
        stored = (stored if kind == "f4" else np.rint(stored)).astype(kind)
        axis = {"rgb": -1, "planes": 0}.get(colour)
        tifffile.imwrite(
            tmp_path / "a.tif",
            stored if axis is None else np.stack([stored] * 3, axis),
            photometric=colour if axis is None else "rgb",
            planarconfig="separate" if axis == 0 else None,
            compression=compression,
            byteorder=order,
            extratags=[(274, "H", 1, orientation)],
        )
        assert np.abs(grey(tmp_path / "a.tif") - 255 * shown).max() <= 0.51, (
            kind,
            compression,
            order,
            colour,
        )


@pytest.mark.parametrize("ends", [(0, 50), (50, 0)])
def test_a_range_of_padding_does_not_squeeze_the_anatomy(tmp_path, ends):
    pixels = RAMP + 60000
    pixels[0] = np.arange(64) % 51
    path = write_dicom(
        tmp_path / "a", pixels, bits=16, PixelPaddingValue=ends[0], PixelPaddingRangeLimit=ends[1]
    )
    assert_shows(path, ((pixels - 60064.0) / 4031).clip(0, 1))


def test_32_bit_colour_equals_its_8_bit_twin():
    assert np.abs(grey(sample("SC_rgb_32bit.dcm")) - grey(sample("SC_rgb.dcm"))).max() <= 1


def test_a_film_that_is_not_what_a_radiologist_saw_is_warned_of(tmp_path, caplog):
    pixels = (4095 * film(0)).astype(np.uint16)
    Image.fromarray(pixels).save(tmp_path / "good.png")
    render(tmp_path / "good.png")
    render(sample("RG3_J2KR.dcm"))
    assert not caplog.text

    marked, bordered = pixels.copy(), pixels.copy()
    marked[:3, :3] = bordered[:40] = 65535
    Image.fromarray(marked).save(tmp_path / "marked.png")
    Image.fromarray(bordered).save(tmp_path / "bordered.png")
    write_dicom(tmp_path / "tagged", pixels, PresentationIntentType="FOR PROCESSING")
    write_dicom(tmp_path / "classed", pixels, SOPClassUID=uid.DigitalXRayImageStorageForProcessing)
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([pixels] * 2))
    for name, doubt in [
        ("marked.png", "nearly flat"),
        ("bordered.png", "nearly flat"),
        ("tagged", "raw"),
        ("classed", "raw"),
        ("stack.tif", "the first page"),
    ]:
        render(tmp_path / name)
        assert f"{name}: it is {doubt}" in caplog.text
