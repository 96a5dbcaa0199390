import gzip
import hashlib
import io
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from simloss.data.fetch import File, fetch, unpack
from simloss.errors import DataError, DataUnavailableError

BODY = b"1,2,a\n3,4,b\n"


def described(*sources, path="toy/toy.data"):
    sources = [{"url": source} if isinstance(source, str) else source for source in sources]
    return File(path=path, sha256=hashlib.sha256(BODY).hexdigest(), sources=sources)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def unix_compressed(content):
    """A valid .Z file of a short text: every byte as a literal nine-bit code."""
    bits = sum(byte << 9 * place for place, byte in enumerate(content))
    return b"\x1f\x9d\x90" + bits.to_bytes((9 * len(content) + 7) // 8, "little")


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def files_in(folder):
    return [path.name for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once(web, online):
    file = described(web.offer("/toy", BODY))
    assert fetch(file, online).read_bytes() == BODY
    assert fetch(file, online) == online.data / "toy/toy.data"
    assert web.gets == ["/toy"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("toy.data", BODY), ("toy.data.gz", gzip.compress(BODY))],
    ids=["plain", "gzip"],
)
def test_the_mirror_comes_before_the_network(web, online, tmp_path, name, content):
    put(tmp_path / "mirror/toy" / name, content)
    found = fetch(described(web.offer("/toy", BODY)), replace(online, mirror=tmp_path / "mirror"))
    assert found.read_bytes() == BODY
    assert web.gets == []
    assert files_in(tmp_path / "mirror") == [name]


@pytest.mark.parametrize("reply", [404, ("cut", BODY), b"other"])
def test_the_next_address_follows_a_failed_one(web, online, reply):
    file = described(web.offer("/official", reply), web.offer("/copy", BODY))
    assert fetch(file, online).read_bytes() == BODY
    assert web.gets == ["/official", "/copy"]


@pytest.mark.parametrize(
    ("reply", "error", "reason"),
    [
        (502, DataUnavailableError, "502"),
        (b"other", DataError, "wrong sha256"),
    ],
)
def test_a_failed_download_is_explained_and_leaves_nothing(web, online, reply, error, reason):
    with pytest.raises(error, match=reason) as caught:
        fetch(described(web.offer("/toy", reply)), online)
    assert str(online.data / "toy/toy.data") in str(caught.value)
    assert files_in(online.data) == []


@pytest.mark.parametrize(
    ("name", "sent", "source"),
    [
        ("a.zip", zipped({"a/other": b"x", "a/b/toy.data": BODY}), {"member": "toy.data"}),
        ("a.zip", zipped({"toy.data.Z": unix_compressed(BODY)}), {"member": "toy.data.Z"}),
        ("a.tgz", tarred({"a/toy.data.gz": gzip.compress(BODY)}), {"member": "toy.data.gz"}),
        ("toy.data.Z", unix_compressed(BODY), {}),
        ("a.txt", BODY.replace(b",", b" "), {"repair": "spaces_to_commas"}),
    ],
    ids=["zip", "Z in zip", "gz in tar", "Z", "spaces"],
)
def test_the_hash_is_of_the_unpacked_and_repaired_file(web, online, name, sent, source):
    file = described({"url": web.offer(f"/{name}", sent), **source})
    assert fetch(file, online).read_bytes() == BODY


def test_a_passing_outage_is_retried(web, online):
    file = described(web.offer("/toy", 503, ("cut", BODY), BODY))
    assert fetch(file, online).read_bytes() == BODY


def test_an_archive_that_is_asked_for_stays_packed(web, online):
    packed = tarred({"a": BODY})
    file = File(path="a.tar.gz", sources=[{"url": web.offer("/a.tar.gz", packed)}])
    assert fetch(file, online).read_bytes() == packed


@pytest.mark.parametrize("sent", [b"<html>", zipped({"other": BODY})], ids=["page", "no member"])
def test_a_bad_archive_is_named(web, online, sent):
    with pytest.raises(DataError, match=r"a\.zip is corrupt"):
        fetch(described({"url": web.offer("/a.zip", sent), "member": "toy.data"}), online)


@pytest.mark.parametrize("name", ["toy.data", "toy.data.gz"])
def test_a_corrupt_local_file_is_an_error(locations, name):
    put(locations.data / "toy" / name, b"damaged")
    with pytest.raises(DataError, match=f"{name} is corrupt"):
        fetch(described(), locations)


def test_offline_opens_no_connection(web, locations):
    with pytest.raises(DataUnavailableError, match="SIMLOSS_OFFLINE"):
        fetch(described(web.offer("/toy", BODY)), locations)
    assert web.gets == []


def test_a_silent_host_is_waited_for_once(web, online, monkeypatch):
    monkeypatch.setattr("simloss.data.fetch.STALL_SECONDS", 0.2)
    url = web.offer("/toy", "stall")
    for number in range(3):
        with pytest.raises(DataUnavailableError):
            fetch(described(url, path=f"toy/{number}"), online)
    assert len(web.gets) <= 1


def test_simultaneous_fetches_all_get_the_whole_file(web, online):
    file = described(web.offer("/toy", BODY))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fetch(file, online).read_bytes(), range(4))) == {BODY}
    assert files_in(online.data) == ["toy.data"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_is_unpacked_once(locations, tmp_path, pack):
    archive = put(tmp_path / "archive", pack({"a/b.txt": BODY}))
    unpacked = unpack(archive, locations) / "a/b.txt"
    assert unpacked.read_bytes() == BODY
    unpacked.write_bytes(b"marked")
    assert (unpack(archive, locations) / "a/b.txt").read_bytes() == b"marked"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (tarred({"fine": BODY, "../outside": BODY}), "points outside"),
        (zipped({"fine": BODY})[:40], "corrupt"),
    ],
    ids=["tar", "cut off"],
)
def test_a_bad_archive_is_refused_each_time(locations, tmp_path, content, reason):
    for _ in range(2):
        with pytest.raises(DataError, match=reason):
            unpack(put(tmp_path / "archive", content), locations)
    assert "outside" not in files_in(tmp_path)


def test_a_zip_member_stays_inside_the_folder(locations, tmp_path):
    folder = unpack(put(tmp_path / "archive", zipped({"../../outside": BODY})), locations)
    assert list(tmp_path.rglob("outside")) == [folder / "outside"]


def test_the_next_address_follows_a_broken_ftp_server(web, online, monkeypatch):
    def hang_up(*arguments, **options):
        raise EOFError

    monkeypatch.setattr("ftplib.FTP.connect", hang_up)
    file = described("ftp://127.0.0.1/toy", web.offer("/copy", BODY))
    assert fetch(file, online).read_bytes() == BODY
