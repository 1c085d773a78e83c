"""The Python API: what the commands do, as functions."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from sitegen.errors import InputError
from sitegen.evidence.baseline import Baseline
from sitegen.evidence.cases import CaseReader
from sitegen.evidence.evaluate import evaluate
from sitegen.evidence.usage import Price
from sitegen.formats.settings import Settings
from sitegen.formats.sources import find_files, read_sources
from sitegen.model import Project
from sitegen.render.masks import may_need_cleaning
from sitegen.render.publish import MAX_SIZE, Policy, Publisher
from sitegen.render.summary import Summary, summary_of
from sitegen.site.output import Written
from sitegen.site.reading import Options, Reading, only_source, parse_pair

__all__ = ["InputError", "Project", "Summary", "build", "load", "summarize"]

Place = str | PathLike[str]


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Evidence is many small objects with no cycles, so the collector would only spend time on it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _paths(places: Place | Sequence[Place] | None) -> tuple[Path, ...]:
    return (Path(places),) if isinstance(places, str | PathLike) else tuple(map(Path, places or ()))


def _texts(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


@_without_garbage_collection()
def load(source: Place | Sequence[Place], *, pass_score: float = 1.0) -> Project:
    """Read a project file or another tool's results. Raises InputError, with the place and the mend."""
    return only_source(read_sources(find_files(_paths(source)), pass_score)).project


@_without_garbage_collection()
def summarize(
    source: Project | Place | Sequence[Place],
    *,
    baseline: Project | Place | None = None,
    pairs: Sequence[str] = (),
    reference: str | None = None,
    masks: Sequence[str] = (),
    prices: Mapping[str, tuple[float, float]] | None = None,
) -> Summary:
    """The counts that `sitegen report --format json` gives.

    A path brings the site.yaml beside it. `prices` maps a model to its (input, output) per million tokens.
    """
    settings, old = Settings(), None
    if isinstance(source, Project):
        project = source
    else:
        reading = Reading(Options(sources=_paths(source), pairs=() if baseline else _texts(pairs))).read()
        found = only_source(reading.sources)
        project, settings, old = found.project, reading.settings, reading.baselines.get(found.stem)
    if baseline is not None:
        named = tuple(parse_pair(text, project) for text in _texts(pairs))
        old = Baseline("the baseline", baseline if isinstance(baseline, Project) else load(baseline), named)
    priced = settings.prices | {model: Price(*each) for model, each in (prices or {}).items()}
    evidence = evaluate(
        project, reference=reference, baseline=old, prices=priced, reader=CaseReader(may_need_cleaning)
    )
    return summary_of(Publisher().publish(evidence, "project", Policy(settings.masks + _texts(masks))))


@_without_garbage_collection()
def build(
    sources: Place | Sequence[Place] = "projects",
    output: Place = "site",
    *,
    baseline: Place | Sequence[Place] | None = None,
    since: str | None = None,
    pairs: Sequence[str] = (),
    reference: str | None = None,
    config: Place | None = None,
    masks: Sequence[str] = (),
    history: bool | None = None,
    removed_text: bool = False,
    max_size: int | None = MAX_SIZE,
    pass_score: float = 1.0,
) -> Written:
    """Write the site, as `sitegen build` does, and count the files written and removed."""
    from sitegen.site.build import Site

    options = Options(
        sources=_paths(sources),
        config=Path(config) if config else None,
        baseline=_paths(baseline),
        since=since,
        pairs=_texts(pairs),
        reference=reference,
        masks=_texts(masks),
        history=history,
        removed_text=removed_text,
        pass_score=pass_score,
    )
    return Site(Path(output), max_size).build(Reading(options).read())
