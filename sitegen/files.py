"""Reading, replacing and locking files."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sitegen.errors import InputError

MAX_FILE_BYTES = 1 << 30


class Document(NamedTuple):
    """A file's bytes, with the name that messages call it by."""

    name: str
    data: bytes

    def text(self) -> str:
        """The content as UTF-8 text, without a byte-order mark."""
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self.name}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size, so it is read only as far as the limit.
            data = b"" if size > MAX_FILE_BYTES else file.read(size or MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if max(size, len(data)) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of 1 GiB a file. Split it.")
    return Document(str(path), data)


def replace_file(path: Path, data: bytes, *, mode: int = 0o666) -> None:
    """Write durably, so that a reader or a crash meets the old file or the new one.

    A file that exists keeps its permissions, and a link keeps pointing at it. `mode` is for a new file.
    """
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). It is unchanged.") from None


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Keep other sitegen processes from writing `path`. The lock ends with the process."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name[:100]}.lock"))
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise InputError(f"{path}: another sitegen command is writing it. Wait for that to end.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). It is unchanged.") from None
    try:
        for draft in target.parent.glob(
            f".{glob.escape(target.name[:100])}.[0-9]*.tmp"
        ):  # of a killed writer
            draft.unlink(missing_ok=True)
        yield
    finally:
        lock.release()


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Like `locked`, but leaves no lock file where the system can lock a folder itself."""
    if sys.platform == "win32":
        with locked(folder):
            yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
