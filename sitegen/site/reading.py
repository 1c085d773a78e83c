"""Reading everything that a command's options name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from sitegen.errors import InputError, choices, unknown
from sitegen.evidence.baseline import Baseline
from sitegen.files import read_document
from sitegen.formats.settings import SETTINGS_NAME, BaselineSetting, Settings, find_settings, read_settings
from sitegen.formats.sources import Source, find_files, read_one, read_sources
from sitegen.model import Project
from sitegen.render.masks import Masker
from sitegen.render.publish import Policy


class Options(Struct, frozen=True, kw_only=True):
    """What `build`, `watch`, `report` and `check` share."""

    sources: tuple[Path, ...] = ()
    config: Path | None = None
    baseline: tuple[Path, ...] = ()
    since: str | None = None
    pairs: tuple[str, ...] = ()
    reference: str | None = None
    masks: tuple[str, ...] = ()
    history: bool | None = None
    removed_text: bool = False
    pass_score: float = 1.0


class Reading:
    """One pass over the files. `paths` names each file and folder that it looked at, even if it failed."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.given = list(options.sources or [Path("projects")])
        self.paths: list[Path] = list(self.given)
        self.settings = Settings()
        self.settings_path = Path()
        self.sources: list[Source] = []
        self.baselines: dict[str, Baseline] = {}

    @property
    def masks(self) -> tuple[str, ...]:
        return self.settings.masks + self.options.masks

    @property
    def policy(self) -> Policy:
        options, settings = self.options, self.settings
        return Policy(
            self.masks, options.removed_text, options.history, Masker(self.masks).clean(settings.currency)
        )

    def beside_settings(self, name: str) -> Path:
        self.paths.append(self.settings_path.parent / name)
        return self.paths[-1]

    @contextmanager
    def masking_errors(self) -> Iterator[None]:
        """A message can quote a value, and CI logs are published too."""
        try:
            yield
        except InputError as error:
            raise InputError(Masker(self.masks).clean(str(error))) from None

    def read(self) -> "Reading":
        options = self.options
        Masker(options.masks)  # refuses a bad pattern, before any message needs it
        if options.baseline and options.since:
            raise InputError("--baseline and --since each name the baseline. Give one of them.")
        self._read_settings()
        with self.masking_errors():
            settings = {
                stem: each if isinstance(each, BaselineSetting) else BaselineSetting(each)
                for stem, each in self.settings.baselines.items()
            }
            listed = {stem: self.beside_settings(each.file) for stem, each in settings.items()}
            self.paths += options.baseline
            files = find_files(self.given, [*options.baseline, *listed.values()])
            self.paths += [file.path for file in files]
            self.sources = read_sources(files, options.pass_score)
            if not self.sources:
                raise InputError(
                    f"{choices(map(str, self.given))}: no project here. Start one with `sitegen init`."
                )
            if options.baseline and len(self.sources) > 1:
                raise InputError(
                    "--baseline goes with one project. For several, list `baselines` in site.yaml."
                )
            for source in self.sources:
                if baseline := self._baseline(source, settings.get(source.stem), listed.get(source.stem)):
                    self.baselines[source.stem] = baseline
            if options.pairs and not self.baselines:
                raise InputError("--pair pairs variants with a baseline's. Add --baseline or --since.")
            self._check_names([path for stem, path in listed.items() if stem not in self.baselines])
        return self

    def _read_settings(self) -> None:
        places = [self.options.config] if self.options.config else find_settings(self.given)
        self.paths += places
        if not self.options.config:
            self.paths += [path.with_suffix(".yml") for path in places]
            if misnamed := next((p for p in self.paths[-len(places) :] if p.exists()), None):
                raise InputError(
                    f"{misnamed}: settings are read from site.yaml. Rename it, or pass --config."
                )
            places = [path for path in places if path.exists()]
            if not places:
                self._refuse_overlooked_settings()
        if len(places) > 1:
            raise InputError(f"several settings files: {choices(map(str, places))}. Pick one with --config.")
        if places:
            self.settings_path, self.settings = places[0], read_settings(read_document(places[0]))

    def _refuse_overlooked_settings(self) -> None:
        """Its masks would otherwise be ignored. Another program's site.yaml does not read as ours."""
        path = Path(SETTINGS_NAME)
        if not (path.is_file() and all(each.resolve().is_relative_to(Path.cwd()) for each in self.given)):
            return
        self.paths.append(path)
        try:
            is_ours = read_settings(read_document(path)) != Settings()
        except InputError:
            return
        if is_ours:
            raise InputError(
                f"{path}: settings are read from beside the projects. Move it there, or pass --config."
            )

    def _baseline(
        self, source: Source, setting: BaselineSetting | None, listed: Path | None
    ) -> Baseline | None:
        options = self.options
        pairs = tuple(
            parse_pair(text, source.project) for text in options.pairs or (setting.pair if setting else ())
        )
        if options.since:
            from sitegen.formats.git import file_at

            documents = [document for path in source.paths if (document := file_at(path, options.since))]
            if not documents:
                return Baseline(options.since, None)
            return Baseline(
                f"this project at {options.since}", read_one(documents, options.pass_score), pairs
            )
        if not (paths := options.baseline or ([listed] if listed else [])):
            return None
        # Only the name: a published page must not hold a path of this machine.
        label = ", ".join(path.name for path in paths)
        return Baseline(label, read_one([read_document(path) for path in paths], options.pass_score), pairs)

    def _check_names(self, other_baselines: list[Path]) -> None:
        """A misspelt name in the settings would otherwise do nothing, silently."""
        if not (self.settings.baselines or self.settings.prices):
            return
        stems = {source.stem for source in self.sources}
        neighbours = {path.stem: path for path in self.settings_path.parent.iterdir() if path.is_file()}
        for stem in self.settings.baselines:
            if stem not in stems and stem not in neighbours:
                raise InputError(
                    f"{self.settings_path}: baselines names an {unknown('project', stem, sorted(stems))}"
                )
        projects = [source.project for source in self.sources]
        projects += [baseline.project for baseline in self.baselines.values() if baseline.project]
        models = {
            each.model
            for project in projects
            for case in project.cases
            for each in case.recordings
            if each.model
        }
        read = {path.resolve() for path in self.paths}
        unread = [
            path for path in neighbours.values() if path.suffix == ".json" and path.resolve() not in read
        ]
        unread += [path for path in other_baselines if path.is_file()]
        for model in self.settings.prices:
            # The price may be for a project beside these, which this command was not given.
            if models and model not in models and not any(_mentions(path, model) for path in unread):
                raise InputError(
                    f"{self.settings_path}: prices names an {unknown('model', model, sorted(models))}"
                )


def _mentions(path: Path, model: str) -> bool:
    return f'"{model}"'.encode() in read_document(path).data


def parse_pair(text: str, project: Project) -> tuple[str, str]:
    """Ids may hold colons themselves, so NEW is matched against the project's."""
    ends = [variant.id for variant in project.variants if text.endswith(f":{variant.id}")]
    new = max(ends, key=len) if ends else text.rpartition(":")[2]
    if ":" not in text or not (old := text[: -len(new) - 1]):
        raise InputError(f'--pair is "{text}". Write it as OLD:NEW, with the baseline\'s variant first.')
    return old, new


def only_source(sources: list[Source]) -> Source:
    if len(sources) != 1:
        names = choices(str(source.paths[0]) for source in sources)
        raise InputError(
            f"this covers one project, and was given {len(sources)}. Choose from: {names}. "
            "To compare two runs, give the earlier one as --baseline."
        )
    return sources[0]
