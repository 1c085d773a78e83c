"""The one gate between evidence and every output: withholding, then masking, then addresses."""

from collections.abc import Sequence

from msgspec import Struct

from sitegen.evidence.cases import CaseEvidence
from sitegen.evidence.compare import Pair
from sitegen.evidence.evaluate import Evidence
from sitegen.render.addresses import slug
from sitegen.render.cleaning import Cleaned, Cleaner
from sitegen.render.masks import Masker
from sitegen.render.withhold import withhold_removed_text

MAX_SIZE = 10_000_000  # bytes in a single file, by default


class Policy(Struct, frozen=True):
    """What a publication holds and how it reads."""

    masks: tuple[str, ...] = ()
    removed_text: bool = False
    history: bool | None = None  # None: in the site, and not in single files
    currency: str = "$"


class Entry(Struct, frozen=True, gc=False):
    """All that is published about one case. Equal entries give equal pages."""

    case: CaseEvidence
    slug: str
    partner: CaseEvidence | None  # the same case in the baseline
    pairs: tuple[Pair | None, ...]  # parallel to `Evidence.all_comparisons`


class Publication(Struct, frozen=True):
    """Evidence whose every text is fit to show."""

    evidence: Evidence
    entries: list[Entry]
    folder: str
    policy: Policy
    masked_values: frozenset[str]


class Publisher:
    """Kept between builds, it cleans only the cases that changed."""

    def __init__(self) -> None:
        self._earlier: dict[object, Cleaned] = {}

    def publish(self, evidence: Evidence, stem: str, policy: Policy) -> Publication:
        kept = evidence if policy.removed_text else withhold_removed_text(evidence)
        earlier, self._earlier = self._earlier, {}
        values: frozenset[str] = frozenset()
        while True:  # twice, if the first pass finds values that its patterns would miss elsewhere
            cleaner = Cleaner(Masker(policy.masks, values), earlier.get((policy.masks, values), {}))
            shown, folder = cleaner.clean(kept), slug(stem, cleaner.clean(stem), "project")
            self._earlier[policy.masks, values] = cleaner.cases
            if not cleaner.masker.loose_values:
                return Publication(shown, _entries(evidence.cases, shown), folder, policy, values)
            values = frozenset(cleaner.masker.loose_values)


def _entries(originals: Sequence[CaseEvidence], evidence: Evidence) -> list[Entry]:
    count = len(originals)
    partners = evidence.baseline.partners if evidence.baseline else [None] * count
    columns = [comparison.pairs for comparison in evidence.all_comparisons]
    pairs = zip(*columns, strict=True) if columns else [()] * count
    return [
        Entry(case, slug(original.name, case.name), partner, each)
        for original, case, partner, each in zip(originals, evidence.cases, partners, pairs, strict=True)
    ]
