"""CSV: a row per case and variant, with no cell that a spreadsheet would run."""

import csv
import io
import re

from sitegen.evidence.states import State
from sitegen.model import Recording, Usage
from sitegen.render.addresses import Place, SiteAddresses, Target
from sitegen.render.publish import Publication
from sitegen.render.wording import cause

_FORMULA = re.compile(r"[\t\n]|\s*[=+\-@＝＋－＠]")
_NOTHING = Recording(variant="", prompt="")
_COLUMNS = (
    *("case", "variant", "state", "reason", "against_reference", "against_baseline", "review"),
    *("repeats", "repeats_passed", "mixed", "tags", "model", "latency_ms", "input_tokens", "output_tokens"),
    *("cost", "input", "output", "page"),
)


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv_text(publication: Publication, url: str | None) -> str:
    evidence, href, text = publication.evidence, SiteAddresses(url or ""), io.StringIO()
    # Quoting all text also keeps it whole in a spreadsheet that splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    numbers = {
        (each.after.column, each.with_baseline): at for at, each in enumerate(evidence.all_comparisons)
    }
    for entry in publication.entries:
        case = entry.case
        for column, cell in enumerate(case.cells):
            recording = trial.recording if (trial := cell.counted) else _NOTHING
            usage, repeats = recording.usage or Usage(), [each.state for each in cell.trials if each.current]
            compared = (numbers.get((column, with_baseline)) for with_baseline in (False, True))
            pairs = (None if at is None else entry.pairs[at] for at in compared)
            row = [case.name, evidence.variants[column].variant.id, cell.state, cause(case, column)]
            row += [*(pair.change if pair else "" for pair in pairs), cell.review]
            facts: list[object] = [
                len(repeats),
                repeats.count(State.PASS),
                "yes" if cell.mixed else "no",
                ", ".join(case.tags),
            ]
            facts += [recording.model, usage.latency_ms, usage.input_tokens, usage.output_tokens]
            texts = [case.input, recording.output, href(Target(Place.CASE, entry.slug))]
            writer.writerow(map(_inert, [*row, *facts, trial.cost if trial else None, *texts]))
    return text.getvalue()
