"""Helpers for files: reading with a size limit, writing atomically, and locking.

Reading unpacks gzip. Writing goes to a draft, a hidden file that is renamed once it is complete.
`shipped_folder` finds the data that is installed with the package.
"""

import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import webencodings

from cellauto._support import limits
from cellauto._support.errors import CellautoError, RunError, suggestion

PathLike = str | os.PathLike[str]

_GZIP_SIGNATURE = b"\x1f\x8b"


def shipped_folder(folder: str) -> Path:
    """The folder `rules` or `examples`, which is inside the wheel or at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_shipped" / folder
    return installed if installed.is_dir() else package.parent / folder


def no_such_file(path: Path, also: Iterable[str] = ()) -> CellautoError:
    """The error for a missing file. It suggests a name beside it, or one of those in `also`."""
    nearby_names = list(also)
    with suppress(OSError, ValueError):
        if path.is_dir():
            return CellautoError(f"{path} is a folder. Name a file in it.")
        nearby_names += [entry.name for entry in path.parent.iterdir()]
    hint = suggestion(path.name, nearby_names, "Check the name and the folder.")
    return CellautoError(f"there is no file {path}. {hint}")


def read_bytes(path: Path, limit: limits.Limit = limits.FILE_BYTES) -> bytes:
    """A file's content, unpacked if it is gzip."""
    try:
        with path.open("rb") as file:
            return read_stream(file, limit)
    except OSError as error:
        raise CellautoError(f"cannot read the file: {error.strerror}.") from None


def read_stream(file: BinaryIO, limit: limits.Limit = limits.FILE_BYTES) -> bytes:
    """The rest of an open file, unpacked if it is gzip."""
    return gunzipped(file.read(limit.most + 1), limit)


def gunzipped(data: bytes, limit: limits.Limit = limits.FILE_BYTES) -> bytes:
    """Data that is unpacked if it is gzip, and is within a limit before and after."""
    limit.check(len(data))
    if data.startswith(_GZIP_SIGNATURE):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit.most + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise CellautoError(f"the gzip data is damaged ({error}). Fetch it again.") from None
        limit.check(len(data))
    return data


def decode(data: bytes, errors: str = "replace") -> str:
    """Bytes as text with plain newlines. Old pattern files are not UTF-8, but only in comments."""
    text = webencodings.decode(data, "utf-8", errors)[0]
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


@contextmanager
def reporting_write_errors(path: Path) -> Iterator[None]:
    """Report a failure of the disk as a failure to write `path`."""
    try:
        yield
    except OSError as error:
        raise RunError(
            f"could not write {path}: {error.strerror or error}. "
            "Any earlier file of that name is unharmed."
        ) from None


def user_path(path: PathLike) -> Path:
    """A path as a user typed it, with ~ expanded."""
    return Path(os.path.expanduser(path))


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    """A new, empty, hidden file in the folder where `path` will be. It is removed afterwards."""
    with ExitStack() as cleaning:
        try:
            target = user_path(path).resolve()  # write through a link rather than replace it
            draft = target.with_name(f".{target.stem[:40]}.{os.urandom(4).hex()}.part")
            if target.exists() and not target.is_file():
                raise CellautoError("it is a folder or a device")
            target.parent.mkdir(parents=True, exist_ok=True)
            cleaning.callback(_remove, draft)
            draft.touch(exist_ok=False)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CellautoError(f"cannot write {path}: {cause}. Choose another place.") from None
        yield draft


def _remove(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()


def require_writable(path: Path) -> None:
    """Refuse a path that cannot be written, before a long run rather than after it."""
    with _draft_for(path):
        pass


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a temporary file beside `path`, which takes its place only if all goes well."""
    with _draft_for(path) as draft:
        yield draft
        target = user_path(path).resolve()
        with reporting_write_errors(path):
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # a file that was private stays so
                shutil.copymode(target, draft)
            draft.replace(target)


def hidden_beside(path: Path, ending: str) -> Path:
    """The path of a hidden companion file, such as .table.csv.lock for table.csv.

    If `path` is a symbolic link, the companion lies beside its target.
    """
    target = user_path(path).resolve()
    return target.with_name(f".{target.name[-200:]}.{ending}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other jobs from writing to `path`. The lock ends with the process, even on a kill."""
    import filelock  # slow to import, and few commands need it

    require_writable(path)
    lock_file = hidden_beside(path, "lock")
    lock = filelock.FileLock(lock_file, timeout=0)
    with reporting_write_errors(path):
        try:
            lock.acquire()
        except filelock.Timeout:
            raise RunError(
                f"another program is writing to {path}. Wait for it, or choose another file."
            ) from None
    try:
        yield
    finally:
        _remove(lock_file)
        lock.release()


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file's content, whole or not at all."""
    with atomic_write(path) as draft, reporting_write_errors(path):
        draft.write_bytes(data)


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell, kept from being read as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
