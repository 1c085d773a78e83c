"""`site.yaml`: the title, baselines, prices, masks, gates, extra CSS and template overrides."""

from pathlib import Path
from typing import Any

from sitegen.checks.patterns import BadPatternError, compile_pattern
from sitegen.evidence.gates import Gates
from sitegen.evidence.usage import Price
from sitegen.files import Document
from sitegen.formats.places import Fault, convert
from sitegen.model import Name, Record

SETTINGS_NAME = "site.yaml"


class BaselineSetting(Record, frozen=True):
    file: Name
    pair: tuple[Name, ...] = ()


class Settings(Record, frozen=True):
    """Paths are relative to the settings file."""

    title: Name = "Prompt tests"
    baselines: dict[str, Name | BaselineSetting] = {}  # noqa: RUF012 (msgspec copies an empty default)
    prices: dict[str, Price] = {}  # noqa: RUF012
    currency: Name = "$"
    masks: tuple[Name, ...] = ()
    gates: Gates = Gates()
    css: Name | None = None
    templates: Name | None = None


def find_settings(sources: list[Path]) -> list[Path]:
    """Where a settings file would be, whether or not one is there: beside each source."""
    folders = (source if source.is_dir() else source.parent for source in sources)
    return list({folder.resolve(): folder / SETTINGS_NAME for folder in folders}.values())


def read_settings(document: Document) -> Settings:
    from sitegen.formats.yamlfile import as_text, faults_located, parse_yaml  # slow to import

    root = parse_yaml(document)
    with faults_located(document, root):
        settings = convert(_usual_spellings(as_text(root)) if root else {}, Settings, strict=False)
        for number, mask in enumerate(settings.masks):
            try:
                compile_pattern(mask)
            except BadPatternError as error:
                raise Fault(("masks", number), str(error)) from None
        return settings


def _usual_spellings(data: Any) -> Any:
    """A key with nothing under it is absent, and a switch may be yes or no."""
    if not isinstance(data, dict):
        return data
    data = {key: value for key, value in data.items() if value not in ("", "~", "null")}
    if isinstance(gates := data.get("gates"), dict):
        switches = {"yes": "true", "on": "true", "no": "false", "off": "false"}
        data["gates"] = {
            key.replace("_", "-"): switches.get(value.lower(), value) if isinstance(value, str) else value
            for key, value in gates.items()
        }
    return data
