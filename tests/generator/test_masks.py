from dataclasses import replace

import nrrd
import numpy as np
import pytest
from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_generator.masks import find_masks

# Vertebra n fills rows 4 + 11n to 11 + 11n, columns 20 to 35, of a 64-pixel image.
NAMES = ["sacrum", *(f"vertebrae-L{n}" for n in range(5, 0, -1)), "vertebrae-T12"]


def numbered(count):
    labels = np.zeros((64, 64), np.uint8)
    for n in range(count):
        labels[4 + 11 * n : 12 + 11 * n, 20:36] = n + 1
    return labels


def column(count):
    """The vertebrae, and the discs between them."""
    expected = np.zeros((64, 64), bool)
    expected[4 : 1 + 11 * count, 20:36] = True
    return expected


def write_tsxr(path, labels, layered=True, third_axis=False, names=NAMES):
    """As ts2d saves through SimpleITK: the layer is the fastest axis, then x, then y."""
    values = [9, 5, 4, 3, 2, 1, 8]
    voxels = np.stack([value == labels.T for value in values]).astype(np.uint8) if layered else labels.T
    voxels = np.expand_dims(voxels, -2) if third_axis else voxels
    header = {"kinds": ["vector"] * layered + ["domain"] * (voxels.ndim - layered), "encoding": "gzip"}
    for n, (name, value) in enumerate(zip(names, values, strict=True)):
        header[f"Segment{n}_Name"] = name
        header[f"Segment{n}_Layer"] = str(n if layered else 0)
        header[f"Segment{n}_LabelValue"] = str(1 if layered else value)
    nrrd.write(str(path), voxels, header)


@pytest.fixture
def bare(phantoms):
    """Two sources, `a` and `b`, with no mask or outline of their own."""
    source = replace(next(iter(phantoms.sources.values())), mask=None, outlines=())
    return replace(phantoms, sources={name: replace(source, source_id=name) for name in "ab"}, pairs=[])


def pixels(masks, source_id):
    return np.asarray(masks.image(source_id)) == 255


@pytest.mark.parametrize("layout", [{}, {"layered": False}, {"third_axis": True}], ids=str)
def test_tsxr_vertebrae_are_joined_by_their_discs(bare, tmp_path, layout):
    write_tsxr(tmp_path / "a.seg.nrrd", numbered(5), **layout)
    (tmp_path / "a.png").write_text("a picture that must not be read")
    masks = find_masks(bare, tmp_path, ["a"])
    assert np.array_equal(pixels(masks, "a"), column(5))
    assert (masks.kept["a"].origin, masks.kept["a"].vertebrae) == ("tsxr", 5)


def test_rule_1_drops_a_source_with_three_vertebrae_and_says_so(bare, tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr("spinefairbench_generator.masks.logger.warning", said.append)
    with_sacrum = numbered(3)
    with_sacrum[50:60, 20:36] = 9
    write_tsxr(tmp_path / "a.seg.nrrd", with_sacrum)
    write_tsxr(tmp_path / "b.seg.nrrd", numbered(4))
    masks = find_masks(bare, tmp_path)
    assert list(masks.kept) == ["b"]
    assert masks.record()["dropped_by_rule_1"] == {"a": 3}
    assert "Rule 1 drops 1 of 2" in said[0] and "a (3)" in said[0]
    with pytest.raises(InputError, match="None is left"):
        find_masks(bare, tmp_path, ["a"])


def test_stray_pieces_and_distant_vertebrae_are_not_bridged(bare, tmp_path):
    labels = numbered(5)
    labels[labels == 4] = 0
    labels[0:2, 60:62] = 1
    write_tsxr(tmp_path / "a.seg.nrrd", labels)
    assert np.array_equal(pixels(find_masks(bare, tmp_path, ["a"]), "a"), column(3) | (labels == 5))


def test_outlines_drawn_as_bow_ties_give_the_same_column(bare):
    rows = [((4.5 + 11 * n) / 64, (11.5 + 11 * n) / 64) for n in range(5)]
    outlines = tuple(tuple((x / 64, y) for y in ys for x in (20.5, 35.5)) for ys in rows)
    dataset = replace(bare, sources={"a": replace(bare.sources["a"], outlines=outlines)})
    assert np.array_equal(pixels(find_masks(dataset), "a"), column(5))


def test_phantoms_bring_their_own_masks(phantoms):
    masks = find_masks(phantoms)
    for name, source in phantoms.sources.items():
        assert np.array_equal(masks.image(name), Image.open(phantoms.path(source.mask)))
    assert masks.record()["rule_1_unchecked"] == 0


def on_transparency(white):
    return Image.merge("LA", [Image.new("L", white.size), white])


@pytest.mark.parametrize(
    "save_as",
    [
        lambda white: white,
        lambda white: white.convert("1"),
        lambda white: white.convert("RGB"),
        lambda white: white.convert("P"),
        lambda white: white.point(lambda value: value // 255),
        lambda white: white.resize((256, 256), Image.Resampling.BILINEAR),
        lambda white: Image.fromarray(np.asarray(white).astype(np.uint16) * 257),
        on_transparency,
    ],
    ids=["grey", "bilevel", "rgb", "palette", "0-and-1", "larger", "16-bit", "transparent"],
)
def test_a_drawn_png_is_taken_as_it_is(bare, tmp_path, save_as):
    drawn = numbered(2) > 0
    save_as(Image.fromarray(drawn).convert("L")).save(tmp_path / "a.PNG")
    masks = find_masks(bare, tmp_path, ["a"])
    assert np.array_equal(pixels(masks, "a"), drawn)
    assert masks.record()["rule_1_unchecked"] == 1


@pytest.mark.parametrize("palette", [False, True])
def test_a_numbered_png_gets_its_discs_and_an_empty_one_is_dropped(bare, tmp_path, palette):
    image = Image.fromarray(numbered(4))
    if palette:
        image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0, 0, 0, 128])
    image.save(tmp_path / "a.png")
    Image.new("L", (64, 64)).save(tmp_path / "b.png")
    masks = find_masks(bare, tmp_path)
    assert np.array_equal(pixels(masks, "a"), column(4))
    assert masks.dropped == {"b": 0}


def test_a_missing_mask_is_an_error_unless_none_is_asked_for(bare):
    with pytest.raises(InputError, match=r"2 problems:\s+a: it has no mask.*--masks none"):
        find_masks(bare)
    assert find_masks(bare, "none").image("a") is None


def test_a_folder_that_names_no_source_is_not_silently_ignored(phantoms, tmp_path):
    with pytest.raises(InputError, match="no file is named for a source"):
        find_masks(phantoms, tmp_path)


def cut_short(path):
    write_tsxr(path, numbered(5))
    path.write_bytes(path.read_bytes()[:-40])


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.png", lambda path: path.write_text("text"), "not a readable PNG"),
        ("a.png", lambda path: Image.new("L", (64, 100), 255).save(path), "another shape"),
        ("a.png", lambda path: Image.linear_gradient("L").save(path), "neither white on black"),
        ("a.seg.nrrd", lambda path: path.write_bytes(b""), "not a whole NRRD"),
        ("a.seg.nrrd", cut_short, "Make this mask again"),
        ("a.seg.nrrd", lambda path: write_tsxr(path, numbered(5), names=["liver"] * 7), "names no vertebra"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(bare, tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        find_masks(bare, tmp_path, ["a"])
