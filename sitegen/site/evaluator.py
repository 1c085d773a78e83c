"""Turning the sources that were read into evidence and publications."""

from sitegen.errors import about
from sitegen.evidence.cases import CaseReader
from sitegen.evidence.evaluate import Evidence, evaluate
from sitegen.formats.sources import Source
from sitegen.render.masks import may_need_cleaning
from sitegen.render.publish import Publication, Publisher
from sitegen.site.reading import Reading


class Evaluator:
    """Kept between builds, it works only on the cases that changed."""

    def __init__(self) -> None:
        self._readers: dict[str, CaseReader] = {}
        self._publishers: dict[str, Publisher] = {}

    def evaluate(self, reading: Reading, source: Source) -> Evidence:
        with reading.masking_errors(), about(source.paths[0]):
            return evaluate(
                source.project,
                reference=reading.options.reference,
                baseline=reading.baselines.get(source.stem),
                prices=reading.settings.prices,
                reader=self._readers.setdefault(source.stem, CaseReader(may_need_cleaning)),
            )

    def publish(self, reading: Reading, source: Source, evidence: Evidence | None = None) -> Publication:
        publisher = self._publishers.setdefault(source.stem, Publisher())
        return publisher.publish(evidence or self.evaluate(reading, source), source.stem, reading.policy)
