"""The parts of an Inspect log that are read, from JSON or from an `.eval` archive."""

import re
from typing import Any, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from sitegen.errors import InputError
from sitegen.files import Document
from sitegen.formats.archives import Archive
from sitegen.formats.jsonfile import faults_located, parse_json
from sitegen.formats.places import convert

Message = dict[str, Any]
Shape = TypeVar("Shape")

UNCHANGED = "UNCHANGED"
_HEADERS = ("header.json", "_journal/start.json")
_SAMPLE = re.compile(r"samples/.*_epoch_\d+\.json", re.DOTALL)
_CHUNKED_SAMPLE = re.compile(r"samples/.*_epoch_\d+/sample\.json", re.DOTALL)


class Provenance(Struct):
    author: str | None = None
    reason: str | None = None
    timestamp: str | None = None


class Score(Struct):
    """A score, or an entry of its history."""

    value: Any = UNCHANGED
    answer: Any = None
    explanation: Any = None
    reason: Any = None
    provenance: Provenance | None = None
    history: "list[Score] | None" = None


class Choice(Struct):
    message: Message = {}
    stop_reason: str | None = None


class Output(Struct):
    choices: list[Choice] = []
    completion: str | None = None
    usage: dict[str, Any] | None = None
    time: Any = None
    error: str | None = None


class Failure(Struct):
    message: str = ""


class Transcript(Struct):
    content: dict[str, str] = {}


class Sample(Struct):
    id: int | str
    input: str | list[Message]
    epoch: int = 1
    choices: list[str] | None = None
    target: str | list[str] | None = None
    messages: list[Message] = []
    output: Output | None = None
    scores: dict[str, Score | None] | None = None
    score: Score | None = None  # the first logs have one score
    metadata: dict[str, Any] | None = None
    error: Failure | None = None
    invalidation: Provenance | None = None
    completed_at: str | None = None
    attachments: dict[str, str] = {}
    transcript: Transcript | None = None  # where older logs keep their attachments


class Scorer(Struct):
    name: str
    options: dict[str, Any] | None = None


class Dataset(Struct):
    sample_ids: list[int | str] | None = None


class Task(Struct):
    task: str
    model: str
    task_display_name: str | None = None
    task_id: str = ""
    eval_id: str = ""
    created: str | None = None
    task_args: dict[str, Any] = {}
    task_args_passed: dict[str, Any] | None = None
    solver: str | None = None
    dataset: Dataset | None = None
    scorers: list[Scorer] | None = None


class Step(Struct):
    solver: str = ""
    params: dict[str, Any] = {}


class Plan(Struct):
    steps: list[Step] = []
    config: dict[str, Any] = {}


class Log(Struct):
    eval: Task
    status: str = "started"
    plan: Plan = field(default_factory=Plan)
    samples: list[Sample] | None = None


def is_log(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("eval"), dict) and "task" in data["eval"]


def is_log_archive(archive: Archive) -> bool:
    return any(name in archive.names for name in _HEADERS)


def log_from(document: Document, data: Any) -> Log:
    """The log in `data`, which was parsed from `document`."""
    with faults_located(document, data):
        return _with_samples(document.name, convert(data, Log))


def log_in(archive: Archive) -> Log:
    if any(map(_CHUNKED_SAMPLE.fullmatch, archive.names)):
        raise InputError(
            f"{archive.name}: its samples are stored in chunks, which sitegen does not read. "
            "Use the log that it was converted from."
        )
    header = _entry(archive, next(name for name in _HEADERS if name in archive.names), Log)
    samples = [_entry(archive, name, Sample) for name in archive.names if _SAMPLE.fullmatch(name)]
    return _with_samples(archive.name, replace(header, samples=samples))


def _entry(archive: Archive, name: str, shape: type[Shape]) -> Shape:
    document = archive.read(name)
    data = parse_json(document, allow_nan=True)
    with faults_located(document, data):
        return convert(data, shape)


def _with_samples(name: str, log: Log) -> Log:
    if not log.samples:
        raise InputError(
            f"{name}: this Inspect log holds no samples. Use a log of a run that reached one, "
            "made without --no-log-samples."
        )
    return log
