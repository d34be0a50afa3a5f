"""The tarball: unpacking it, and downloading it from a Hub on loopback."""

import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_url

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.release import archive, open_bundle
from tests.support.bundle import make_bundle


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPINEFAIRBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tarball(tmp_path):
    return make_bundle(tmp_path / "mini", n_vindr=2, n_buu=2).tarball(tmp_path / "downloads")


def test_a_tarball_is_unpacked_once(tarball, monkeypatch):
    bundle = open_bundle(tarball)
    assert bundle.verify().checked > len(bundle.pairs) == 15
    monkeypatch.delattr(archive, "_extract")
    assert open_bundle(tarball.parent).root == bundle.root


def test_a_cut_tarball_is_refused_with_or_without_its_checksum(tarball, cache):
    tarball.write_bytes(tarball.read_bytes()[:100_000])
    with pytest.raises(InputError, match="its checksum is not"):
        open_bundle(tarball)
    tarball.with_name(f"{tarball.name}.sha256").unlink()
    with pytest.raises(InputError, match="not a whole tarball"):
        open_bundle(tarball)
    assert not any(path.is_dir() for path in (cache / "unpacked").iterdir())


@pytest.mark.parametrize(
    ("name", "kind", "link"),
    [
        ("../../../escaped", tarfile.REGTYPE, ""),
        ("artifacts/../../../../escaped", tarfile.REGTYPE, ""),
        ("{tmp}/escaped", tarfile.REGTYPE, ""),
        ("artifacts/link", tarfile.SYMTYPE, "../../../../escaped"),
        ("artifacts/link", tarfile.SYMTYPE, "{tmp}"),
        ("artifacts/link", tarfile.LNKTYPE, "../../../bad.tar.gz"),
    ],
)
def test_an_entry_that_leads_outside_is_refused(tmp_path, name, kind, link):
    entry = tarfile.TarInfo(name.format(tmp=tmp_path))
    entry.type, entry.linkname = kind, link.format(tmp=tmp_path)
    with tarfile.open(tmp_path / "bad.tar.gz", "w:gz") as bad:
        bad.addfile(entry, io.BytesIO())
    with pytest.raises(InputError, match="leads outside"):
        open_bundle(tmp_path / "bad.tar.gz")
    assert not list(tmp_path.rglob("escaped"))


def test_a_tarball_past_the_size_limit_is_refused(tarball, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        open_bundle(tarball)


class Hub(BaseHTTPRequestHandler):
    """Serves a folder as the Hub serves a dataset. With `cut_at`, it hangs up there and then refuses."""

    def do_GET(self):
        prefix, _, name = self.path.rpartition("/")
        file, start = self.server.folder / name, int(self.headers.get("Range", "bytes=0-")[6:-1])
        if prefix != "/datasets/ahmedtaha100/spinefairbench-artifacts/resolve/main" or not file.exists():
            return self.reply(404, {"X-Error-Code": "EntryNotFound"})
        if start and self.server.cut_at:
            return self.reply(403, {})
        content = file.read_bytes()
        headers = {"ETag": f'"{sha256_file(file)}"', "X-Repo-Commit": "0" * 40}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        if self.command == "GET" and name.endswith(".gz"):
            self.server.starts.append(start)
        return self.reply(206 if start else 200, headers, content[start:])

    do_HEAD = do_GET

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: self.server.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tarball, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.cut_at, server.starts = tarball.parent, None, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        assert hf_hub_url("a/b", "c").startswith(endpoint), "these tests must not reach the real Hub"
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
        yield server
        server.shutdown()


def test_a_broken_download_resumes_where_it_stopped_and_is_then_kept(hub):
    hub.cut_at = 50_000
    with pytest.raises(InputError, match="same command to resume"):
        open_bundle()
    hub.cut_at = None
    assert open_bundle().verify().checked
    open_bundle()
    assert hub.starts == [0, 50_000]


def test_a_download_that_fails_its_checksum_is_not_kept(hub, tarball, cache):
    sibling = tarball.with_name(f"{tarball.name}.sha256")
    sibling.write_text("0" * 64)
    with pytest.raises(InputError, match="fails its published checksum"):
        open_bundle()
    assert [path for path in cache.iterdir() if path.suffix != ".lock"] == []
    # With no checksum file, the Hub's own hash serves.
    sibling.unlink()
    assert open_bundle().verify().checked
