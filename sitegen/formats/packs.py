"""The projects that `sitegen init` starts from. A new pack is a project file in `sitegen/packs`."""

from importlib.resources import files

from sitegen.errors import InputError, unknown
from sitegen.files import Document
from sitegen.formats.project import read_project
from sitegen.model import FORMAT, VERSION, Project, Variant

_FOLDER = files("sitegen") / "packs"


def pack_names() -> list[str]:
    return sorted(
        file.name.removesuffix(".json") for file in _FOLDER.iterdir() if file.name.endswith(".json")
    )


def load_pack(name: str) -> Project:
    if name not in pack_names():
        raise InputError(f"--pack names an {unknown('pack', name, pack_names())}")
    return read_project(Document(name, (_FOLDER / f"{name}.json").read_bytes()))


def blank_project(name: str) -> Project:
    """No cases, and one variant that sends the input as it is."""
    variants = (Variant(id="A", prompt="{{input}}"),)
    return Project(format=FORMAT, version=VERSION, name=name, variants=variants, cases=())
