"""Telling files apart by their first bytes, and turning their faults into one message."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from gwradius._support.types import PathLike
from gwradius.errors import FileError, GwradiusError
from gwradius.io.files import limits
from gwradius.io.files.atomic import system_error

_GZIP = b"\x1f\x8b"
_MAGIC = {
    b"\x89HDF\r\n\x1a\n": "hdf5",
    b"PK\x03\x04": "npz",
    b"\x93NUMPY": "npy",
    b"PAR1": "parquet",
    b"ARROW1": "feather",
}
_PICKLES = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_BLOCK_BYTES = 2**22


@contextmanager
def reading(path: PathLike, what: str = "") -> Iterator[None]:
    """Name the file in any error, and report a library's failure on it as damage."""
    try:
        yield
    except (FileError, MemoryError, ImportError):
        raise
    except GwradiusError as error:
        raise FileError(f"{path}: {error}") from error
    except RecursionError as error:
        raise FileError(f"{path}: It is nested too deeply to be a result file.") from error
    except Exception as error:
        if reason := system_error(error):
            raise FileError(f"Cannot read {path}: {reason}.") from error
        # Parsers raise all kinds of exception on damaged bytes.
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise FileError(
            f"{path} is truncated or damaged{what and f' {what}'} ({detail}). "
            "Copy it again, or wait until the program that writes it has finished."
        ) from error


def stem(path: Path) -> str:
    """Give a file's name without its ending, which may be double as in ``.json.gz``."""
    return Path(path.stem).stem if path.suffix == ".gz" else path.stem


def ending(path: Path) -> str:
    """Give the rest of a file's name after its `stem`."""
    return path.name.removeprefix(stem(path))


def is_gzipped(path: Path) -> bool:
    """Tell whether the content is gzip, whatever the name."""
    with path.open("rb") as file:
        return file.read(2) == _GZIP


def open_bytes(path: Path, mode: str = "rb", *, gzipped: bool) -> BinaryIO:
    """Open a file, through gzip if asked. What is written does not depend on the time or name."""
    if not gzipped:
        return cast(BinaryIO, path.open(mode))
    from isal.igzip import IGzipFile  # Several times faster than zlib.

    opener: Any = IGzipFile
    file = opener("", mode, compresslevel=1, fileobj=path.open(mode), mtime=0)
    file.myfileobj = file.fileobj  # Makes close() close it too.
    return cast(BinaryIO, file)


def blocks(path: Path) -> Iterator[bytes]:
    """Yield a file's content in pieces, unpacked if it is gzip."""
    size, total = path.stat().st_size, 0
    with open_bytes(path, gzipped=is_gzipped(path)) as file:
        while block := file.read(_BLOCK_BYTES):
            total += len(block)
            limits.check_expansion(total, size)
            yield block


def container(path: Path) -> str:
    """Tell what holds the content: hdf5, npz, npy, parquet, feather, json or text."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise GwradiusError("It is a pipe or a device. Save the samples to a file first.")
    gzipped = is_gzipped(path)
    with open_bytes(path, gzipped=gzipped) as file:
        head = file.read(4096)
    if not head:
        raise GwradiusError("The file is empty.")
    if head.startswith(_PICKLES):
        raise GwradiusError(
            "It is a pickle, which can run code when loaded, so it is never opened. If you trust "
            "it, load it in Python and pass the result to gwradius.convert, or save it as HDF5."
        )
    if head.startswith(b"version https://git-lfs"):
        raise GwradiusError("It is only a Git LFS pointer. Fetch the data with: git lfs pull")
    for magic, name in _MAGIC.items():
        if head.startswith(magic):
            if gzipped:
                raise GwradiusError(f"It is a gzipped {name} file. Unpack it with gunzip first.")
            return name
    if b"\0" in head:
        raise GwradiusError(
            "It is in no known format, or damaged. If it is a spreadsheet or UTF-16 text, "
            "save it as CSV in UTF-8."
        )
    return "json" if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[{")) else "text"
