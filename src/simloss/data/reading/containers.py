"""Unpacking a compressed file, and telling a file's format by its first bytes.

pandas goes by a file's name and unpacks without a limit, and libmagic is no part of Python.
"""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO, Any

from simloss.data import limits
from simloss.errors import DataError
from simloss.text import listing

# zipfile raises RuntimeError for a password or a method that it lacks.
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_READ = {rb"PAR1\x15": "Parquet", rb"\xd0\xcf\x11\xe0": "workbook"}
_TEXT = rb"(\xef\xbb\xbf)?\s*"
_NOT_READ = {
    _TEXT + rb"""(\{\s*"[^"]*"\s*:|\[\s*[\[{])""": "JSON",
    _TEXT + rb"(?i:<!doctype html|<html|<table)": "HTML",
    _TEXT + rb"<\?xml": "XML",
    rb"\x80[\x02-\x05]": "a pickle, which could run code",
    rb"\x93NUMPY": "a single NumPy array (.npy)",
    rb"\x89HDF": "HDF5",
    rb"(ARROW1|FEA1)\x00": "Feather (Arrow)",
    rb"ORC[\x00-\x08\x0b-\x1f]": "ORC",
    rb"Obj\x01": "Avro",
    rb"MATLAB \d.\d MAT": "a MATLAB file",
    rb"SQLite format 3": "an SQLite database",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01": "a Stata file",
    rb"\$FL[23]@": "an SPSS file",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"(RDX\d\n)?X\n\x00\x00\x00": "R data",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb".{257}ustar *\x00": "a tar archive",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    rb"\x1f\x9d": "compressed with Unix compress (.Z)",
    rb"version https://git-lfs": "a Git LFS pointer, without its data",
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OTHER_ZIPS = {"data.pkl": "a PyTorch file", "document.xml": "a Word document"}


def identify(content: bytes, file: str) -> tuple[str | None, bytes]:
    """Parquet, workbook, .npz or None for text; and the content, unpacked if it was compressed."""
    try:
        for start, open_stream in _COMPRESSIONS.items():
            if re.match(start, content):
                content = _limited(open_stream(io.BytesIO(content)), file)
        if content.startswith(b"PK\x03\x04"):
            kind, content = _open_zip(content, file)
            if kind:
                return kind, content
            if content.startswith(b"PK\x03\x04"):  # a zipped workbook
                return _open_zip(content, file)
    except DAMAGE as error:
        raise DataError(
            f"{file} is a damaged workbook or compressed file, or has a password ({error}). "
            "Get it again, or unpack it."
        ) from error
    for start, name in (_READ | _NOT_READ).items():
        if re.match(start, content[:4096], re.DOTALL):
            if start in _READ:
                return name, content
            raise _not_read(file, name)
    return None, content


def _open_zip(content: bytes, file: str) -> tuple[str | None, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_unpacked(sum(part.file_size for part in archive.filelist), file)
    names = [n for n in archive.namelist() if not re.search(r"(^|/)(\.|__MACOSX)|/$", n)]
    if _WORKBOOK_PARTS & set(names):
        return "workbook", content
    if names and all(name.endswith(".npy") for name in names):
        return ".npz", content
    for name in names:
        if other := _OTHER_ZIPS.get(PurePosixPath(name).name):
            raise _not_read(file, other)
    if len(names) != 1:
        raise DataError(
            f"{file} is a zip of {len(names)} files ({listing(names, 4)}). Unpack it, and give the "
            "path of the table."
        )
    return None, _limited(archive.open(names[0]), file)


def _limited(stream: IO[bytes], file: str) -> bytes:
    with stream:
        content = stream.read(limits.MAX_BYTES + 1)
    limits.check_unpacked(len(content), file, limits.MAX_BYTES)
    return content


def _not_read(file: str, name: str) -> DataError:
    return DataError(
        f"{file} is {name}, and simloss reads {limits.FORMATS}. Save it as one of them."
    )
