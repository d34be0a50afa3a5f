import re
import struct
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.records import CELLS, ImageFile, Pair
from spinefairbench_harness.api.reader_study import build_study
from spinefairbench_harness.reader_study.key import Showing, read_key
from spinefairbench_harness.reader_study.sampling import reading_order, stratified
from tests.support.readers import packet_description
from tests.support.tiny_dataset import tiny_dataset


def pixels(path):
    return np.asarray(Image.open(path).convert("L"))


def chunk_types(png):
    position, types = 8, set()
    while position < len(png):
        length, kind = struct.unpack_from(">I4s", png, position)
        types.add(kind)
        position += length + 12
    return types


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_key_says_which_side_holds_the_edit(dataset, tmp_path):
    key = build_study(dataset.root, tmp_path / "study", cases=8, readers=1)
    folder = tmp_path / "study/packets/reader-1"
    pairs = {pair.pair_id: pair for pair in dataset.pairs}
    for showing, item in zip(key.packets[0].showings, packet_description(folder)["items"], strict=True):
        pair = pairs[showing.case_id]
        edit, source = item["images"] if showing.version == "A" else reversed(item["images"])
        assert np.array_equal(pixels(folder / edit), pixels(dataset.path(pair.image)))
        assert np.array_equal(
            pixels(folder / source), pixels(dataset.path(dataset.sources[pair.source_id].image))
        )


def test_nothing_but_the_pixels_tells_an_edit_from_its_source(dataset, tmp_path):
    """The edits here differ in size, mode and metadata, as a real generator's may."""
    pairs = []
    for pair in dataset.pairs:
        path, info = dataset.path(pair.image), PngImagePlugin.PngInfo()
        info.add_text("parameters", f"a {pair.cell} spine")
        Image.open(path).convert("RGB").resize((96, 96)).save(
            path, pnginfo=info, dpi=(72, 72), icc_profile=b"x"
        )
        pairs.append(replace(pair, image=ImageFile(pair.image.path, sha256_file(path))))
    replace(dataset, pairs=pairs).save()
    build_study(dataset.root, tmp_path / "study", cases=12)

    secret = re.compile(rb"phantom_\d|young|elderly|\"repeat|\"version|seed|stratum|" + bytes(tmp_path))
    files = contents(tmp_path / "study/packets")
    images = {path: content for path, content in files.items() if path.suffix == ".png"}
    assert len(images) == 3 * 2 * (12 + 3)
    assert len({len(content) for content in images.values()}) == 1
    assert {frozenset(chunk_types(png)) for png in images.values()} == {
        frozenset({b"IHDR", b"IDAT", b"IEND"})
    }
    assert all(re.fullmatch(r"\d{4}-[AB]\.png", path.name) for path in images)
    assert not [path for path, content in files.items() if path not in images and secret.search(content)]
    # Readers have other orders and sides, and yet the same description of their cases.
    first, second = (packet_description(tmp_path / f"study/packets/reader-{n}") for n in (1, 2))
    assert {**first, "name": ""} == {**second, "name": ""}


def test_the_sample_is_level_and_each_reader_has_their_own_order_and_sides(dataset, tmp_path):
    key = build_study(dataset.root, tmp_path / "study", cases=32, hidden_repeats=4)
    assert len({pair_id.rpartition("__")[0] for pair_id in key.cases}) == 32
    cells = Counter(facts["cell"] for facts in key.cases.values())
    assert set(cells) == set(CELLS) and max(cells.values()) - min(cells.values()) <= 1
    firsts = [{s.case_id: s.version for s in packet.showings if not s.repeat} for packet in key.packets]
    for packet, sides in zip(key.packets, firsts, strict=True):
        assert set(sides) == set(key.cases) and len(packet.showings) == 36
        assert Counter(sides.values()) == {"A": 16, "B": 16}
    assert firsts[0] != firsts[1] and list(firsts[0]) != list(firsts[1])


@pytest.mark.parametrize("seed", range(20))
def test_each_stratum_gets_its_share(seed):
    rng = np.random.default_rng(seed)
    strata = rng.choice(list("abcde"), 200, p=[0.5, 0.3, 0.1, 0.07, 0.03]).tolist()
    count = int(rng.integers(1, 201))
    drawn = stratified(range(200), count, strata.__getitem__, rng)
    assert len(set(drawn)) == count
    for name, size in Counter(strata).items():
        assert abs(sum(strata[index] == name for index in drawn) - count * size / 200) < 1


@pytest.mark.parametrize(("cases", "repeats"), [(2, 1), (8, 2), (20, 10), (450, 10)])
def test_a_repeat_comes_long_after_its_first_showing(cases, repeats):
    firsts = [Showing(str(number), "A") for number in range(cases)]
    again = [replace(showing, repeat=True) for showing in firsts[:repeats]]
    for seed in range(10):
        order = reading_order(firsts, again, np.random.default_rng(seed))
        assert Counter(order) == Counter(firsts + again)
        gaps = [
            order.index(second) - order.index(first) for first, second in zip(firsts, again, strict=False)
        ]
        assert min(gaps) > len(order) // 3


def test_the_seed_decides_every_byte(dataset, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        build_study(dataset.root, tmp_path / name, cases=6, seed=seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert read_key(tmp_path / "a").cases != read_key(tmp_path / "c").cases


def test_shams_failed_pairs_and_pairs_out_of_scope_are_not_read(dataset, tmp_path):
    good, failed, outside = (dataset.pairs[index] for index in (0, 4, 8))
    sham = Pair(dataset.pairs[12].source_id, "sham", good.image)
    pairs = [good, replace(failed, qc={"passed": False}), outside, sham]
    replace(dataset, pairs=pairs, scopes={"some": [p.pair_id for p in (good, failed, sham)]}).save()
    assert list(build_study(dataset.root, tmp_path / "study", scope="some").cases) == [good.pair_id]


def test_pairs_that_qc_left_undecided_without_lpips_can_be_read(tmp_path):
    dataset = tiny_dataset(tmp_path / "data", 4)
    replace(dataset, pairs=[replace(pair, qc={"passed": None}) for pair in dataset.pairs]).save()
    assert len(build_study(dataset.root, tmp_path / "study").cases) == 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cases", 41], "Choose --cases from 1 to 40"),
        (["--cases", 8, "--hidden-repeats", 5], "Give --hidden-repeats 0 to 4"),
        (["--readers", "0"], "from 1 to 20 readers"),
        (["--readers", "ann,../bo"], "cannot name a reader's folder"),
        (["--readers", "ann,Ann"], "share a name"),
        (["--scope", "nope"], "no scope 'nope'"),
        (["--packet", "masks"], "not a finished grounding run"),
    ],
)
def test_bad_settings_are_explained_and_write_nothing(cli, dataset, tmp_path, flags, message):
    finished = cli("readers", "build", dataset.root, "--out", tmp_path / "study", *flags)
    assert finished.code == 2 and message in finished.err
    assert not (tmp_path / "study").exists()


def test_a_folder_in_use_is_left_alone(dataset):
    before = contents(dataset.root)
    with pytest.raises(InputError, match="not an empty folder"):
        build_study(dataset.root, dataset.root)
    assert contents(dataset.root) == before


def test_a_changed_image_leaves_no_half_study(dataset, tmp_path):
    dataset.path(max(dataset.sources.values(), key=lambda source: source.source_id).image).write_bytes(b"x")
    with pytest.raises(InputError, match="changed after its dataset was prepared"):
        build_study(dataset.root, tmp_path / "study")
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_dataset_without_edits_is_sent_to_generate(dataset, tmp_path):
    replace(dataset, pairs=[replace(pair, image=None) for pair in dataset.pairs]).save()
    with pytest.raises(InputError, match="spinefairbench generate"):
        build_study(dataset.root, tmp_path / "study")
