"""Opening zip archives within the size limit."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sitegen.errors import InputError
from sitegen.files import MAX_FILE_BYTES, Document

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

_CHUNK = 8192  # small, so that an entry which lies about its size cannot unpack far past it


def is_archive(document: Document) -> bool:
    return document.data.startswith(b"PK\x03\x04")


@contextmanager
def damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each decompressor and XML reader has errors of its own
        raise InputError(f"{name}: this archive is damaged ({error}). Save or copy it again.") from None


class Archive:
    def __init__(self, document: Document) -> None:
        self.name = document.name
        with damage_reported(self.name):
            self._zip = zipfile.ZipFile(io.BytesIO(document.data))
        if sum(entry.file_size for entry in self._zip.infolist()) > MAX_FILE_BYTES:
            raise InputError(f"{self.name}: it unpacks past the limit of 1 GiB a file. Split it.")
        # A name that was written twice means its last entry.
        self.names: list[str] = list(dict.fromkeys(self._zip.namelist()))

    def read(self, name: str) -> Document:
        with damage_reported(self.name), self._zip.open(name) as file:
            return Document(f"{self.name} ({name})", b"".join(iter(partial(file.read, _CHUNK), b"")))
