"""Reading, replacing and locking files."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sitegen.errors import InputError

MAX_FILE_BYTES = 1 << 30
_SAVE_AS_UTF8 = "Save it as UTF-8."


class Document(NamedTuple):
    """A file's bytes, with the name that messages call it by."""

    name: str
    data: bytes

    def decoded(self, encoding: str, errors: str = "strict", mend: str = _SAVE_AS_UTF8) -> str:
        try:
            return self.data.decode(encoding, errors)
        except UnicodeDecodeError as error:
            raise self._refusal(error.start, f"this is not UTF-8 text. {mend}") from None

    def text(self, mend: str = _SAVE_AS_UTF8) -> str:
        """The content as UTF-8 text, without a byte-order mark."""
        text = self.decoded("utf-8-sig", mend=mend)
        if "\0" in text:
            raise self._refusal(self.data.index(0), f"this is not UTF-8 text, or holds a NUL. {mend}")
        return text

    def _refusal(self, position: int, problem: str) -> InputError:
        line = self.data.count(b"\n", 0, position) + 1
        return InputError(f"{self.name}, line {line}: {problem}")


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
    target = path.resolve()
    stem = f".{target.name[:100]}"
    with ExitStack() as stack:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_lock_file(target.with_name(f"{stem}.lock"), wait))
        except (BlockingIOError, TimeoutError):
            raise InputError(
                f"{path}: another sitegen command is writing it. Wait for that to end."
            ) from None
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror}). It is unchanged.") from None
        for draft in target.parent.glob(f"{glob.escape(stem)}.[0-9]*.tmp"):  # of a killed writer
            draft.unlink(missing_ok=True)
        yield


@contextmanager
def _lock_file(path: Path, wait: bool) -> Iterator[None]:
    """filelock leaves its file behind on Unix, so there the holder removes it before letting go."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path, blocking=wait):
            yield
        return
    import fcntl

    while True:
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not _still_named(path, file.fileno()):
                continue  # the last holder removed this file, so locking it keeps nobody out
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
            return


def _still_named(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Like `locked`, but needs no lock file where the system can lock a folder itself."""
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
