"""The sentences that lead a report: what each variant passed, and what each change helped and hurt."""

from sitegen.errors import plural
from sitegen.evidence.compare import Change, Split
from sitegen.evidence.evaluate import Evidence
from sitegen.evidence.reviews import ReviewStatus
from sitegen.evidence.states import DECIDED, State
from sitegen.evidence.tallies import CheckTally, Positions
from sitegen.render.excerpts import excerpt
from sitegen.render.parts import Aside, Line, Link, Part, Phrase, Strong, joined
from sitegen.render.selections import Focus, Selections, chapter_link
from sitegen.render.wording import (
    LONGEST_LABEL,
    before_name,
    chance,
    check_name,
    check_row_name,
    comparison_name,
    setup_names,
    variant_name,
)

_MOST_NAMED = 3
_TONES = {Change.HURT: "bad", Change.HELPED: "good"}


class VariantLinks:
    """The counts of one variant, as links."""

    def __init__(self, evidence: Evidence, picks: Selections, column: int) -> None:
        self.tally = evidence.variants[column]
        self.name = variant_name(self.tally.variant)
        self._picks, self._column = picks, column

    def count(
        self,
        key: str,
        what: str,
        positions: Positions,
        noun: str | None = None,
        tone: str = "",
        criterion: int | None = None,
    ) -> Link:
        key, title = f"v{self._column + 1}-{key.replace(' ', '-')}", f"{self.name}: {what}"
        return self._picks.count(
            key, title, positions, Focus(self._column, None, criterion), noun=noun, tone=tone
        )

    def state(self, state: State, tone: str = "") -> Link:
        return self.count(state, state, self.tally.states[state], tone=tone)

    def review(self, status: ReviewStatus) -> Link:
        return self.count(f"review {status}", status, self.tally.reviews[status])

    def mixed(self, noun: str | None = None) -> Link:
        return self.count("mixed", "mixed across repeats", self.tally.mixed, noun)

    def shaky(self, noun: str | None = None) -> Link:
        return self.count("shaky", "a failure or error among the repeats", self.tally.shaky, noun)

    def sentence(self) -> Phrase:
        return [Strong(self.name), " passes ", *self.headline()]

    def headline(self) -> Phrase:
        """The passes, with all that qualifies them."""
        tally = self.tally
        phrase: list[Part] = [self.state(State.PASS, "strong"), f" of {tally.checked:,}"]
        others = {state: each for state, each in tally.states.items() if each and state not in DECIDED}
        if others:
            skipped = self.count(
                "not checked", "not checked", sorted(at for each in others.values() for at in each)
            )
            reasons = joined([[self.state(state), f" {state}"] for state in others])
            phrase += [" checked", Aside([skipped, f" of {tally.total:,} not checked (", *reasons, ")"])]
        if tally.shaky:
            phrase.append(Aside([self.shaky("case"), " with a failure or error among the repeats"]))
        if tally.cut_off:
            phrase.append(
                Aside([self.count("cut off", "cut off", tally.cut_off), " cut off by the token limit"])
            )
        return phrase


class ComparisonLinks:
    """The counts of one comparison, as links."""

    def __init__(self, evidence: Evidence, picks: Selections, number: int) -> None:
        self.comparison = evidence.all_comparisons[number]
        self.name = comparison_name(self.comparison)
        self.focus = Focus(self.comparison.after.column, number)
        self.moved = bool(self.comparison.whole.helped or self.comparison.whole.hurt)
        self._evidence, self._picks, self._key = evidence, picks, f"c{number + 1}"

    def count(
        self, key: str, what: str, positions: Positions, text: str | None = None, tone: str = ""
    ) -> Link:
        key, title = f"{self._key}-{key.replace(' ', '-')}", f"{self.name}: {what}"
        return self._picks.count(key, title, positions, self.focus, text=text, tone=tone)

    def _scope(self, tag: int | None) -> tuple[Split, str, str]:
        if tag is None:
            return self.comparison.whole, "", ""
        return (
            self.comparison.tags[tag],
            f"-{self._picks.tag_keys[tag]}",
            f", tagged {self._evidence.tags[tag].name}",
        )

    def change(self, change: Change, text: str | None = None, tag: int | None = None) -> Link:
        split, key, title = self._scope(tag)
        return self.count(change + key, change + title, split.cases[change], text, _TONES.get(change, ""))

    def fixes(self, tag: int | None = None) -> Phrase:
        split, key, title = self._scope(tag)
        return self._checks_in("fixes" + key, "a check was fixed" + title, split.fixes, split.fixed)

    def regressions(self, tag: int | None = None) -> Phrase:
        split, key, title = self._scope(tag)
        return self._checks_in(
            "regressions" + key, "a check regressed" + title, split.regressions, split.regressed
        )

    def _checks_in(self, key: str, what: str, checks: int, positions: Positions) -> Phrase:
        if checks == len(positions):
            return [self.count(key, what, positions)]
        return [f"{checks:,} in ", self._cases(key, what, positions)]

    def sentence(self) -> Phrase:
        whole = self.comparison.whole
        start: list[Part] = ["Against ", Strong(before_name(self.comparison)), ", "]
        start.append(Strong(variant_name(self.comparison.after.variant)))
        if not whole.comparable:
            return [*start, " has no comparable case."]
        if not self.moved:
            return [*start, f" helped none and hurt none of {plural(whole.comparable, 'comparable case')}."]
        helped = self.change(Change.HELPED, f"helped {plural(len(whole.helped), 'case')}")
        return [*start, " ", helped, " and ", self.change(Change.HURT, f"hurt {len(whole.hurt):,}"), "."]

    def causes(self) -> Phrase:
        """The checks that the hurt cases now fail, most common first."""
        named: list[Phrase] = []
        for row, positions in self.comparison.causes[:_MOST_NAMED]:
            name = self._cause_name(self._evidence.checks[row], positions)
            named.append([f"{name} (", self.count(f"cause {row + 1}", f"hurt by {name}", positions), ")"])
        more = len(self.comparison.causes) - _MOST_NAMED
        rest = f"; and {plural(more, 'other check')}." if more > 0 else "."
        return ["Checks that broke: ", *joined(named, "; "), rest] if named else []

    def _cause_name(self, tally: CheckTally, positions: Positions) -> str:
        if tally.family and len(positions) == 1 and (pair := self.comparison.pairs[positions[0]]):
            checks = [self._evidence.cases[positions[0]].checks[at] for at in pair.regressions]
            if len(checks) == 1:
                return excerpt(check_name(checks[0]), LONGEST_LABEL)
        return check_row_name(tally)

    def lines(self, style: str = "lead") -> list[Line]:
        whole = self.comparison.whole
        notes: list[Phrase] = [[chance(self.comparison)], self.causes()]
        if self.comparison.with_baseline and whole.gain:  # the baseline has no row in the table of variants
            kept = len(whole.cases[Change.BOTH_PASS])
            before, after = kept + len(whole.hurt), kept + len(whole.helped)
            notes.insert(0, [f"Passes went from {before:,} to {after:,} of {whole.comparable:,}."])
        summary = joined([each for each in notes if any(each)], " ")
        is_quiet = whole.comparable and not self.moved and len(self._evidence.all_comparisons) > 1
        lines = [Line(self.sentence(), "lead small" if is_quiet else style)]
        lines += [Line(summary, "note")] if summary else []
        return lines + [Line(phrase, "warning") for phrase in self._warnings()]

    def _obstacles(self) -> str:
        sides = before_name(self.comparison), variant_name(self.comparison.after.variant)
        named = [f"{count:,} {state} in {sides[side]}" for (side, state), count in self.comparison.obstacles]
        return ", ".join(named[:_MOST_NAMED]) + (", and others" if named[_MOST_NAMED:] else "")

    def _cases(self, key: str, what: str, positions: Positions) -> Link:
        return self.count(key, what, positions, plural(len(positions), "case"))

    def _warnings(self) -> list[Phrase]:
        comparison, whole = self.comparison, self.comparison.whole
        warnings: list[Phrase] = []
        if (worse := comparison.worse_tags) and whole.gain >= 0:
            named: list[Phrase] = []
            for tag in worse[:_MOST_NAMED]:
                hurt, helped = self.change(Change.HURT, tag=tag), self.change(Change.HELPED, tag=tag)
                name = Strong(excerpt(self._evidence.tags[tag].name, 60))
                named.append([name, " (hurt ", hurt, ", helped ", helped, ")"])
            if len(worse) > _MOST_NAMED:
                named.append([chapter_link(plural(len(worse) - _MOST_NAMED, "more tag"), "tags")])
            total = "improved" if whole.gain else "held"
            warnings.append([f"The total {total}, but got worse for ", *joined(named), "."])
        if comparison.mixed:
            link = self._cases("mixed", "helped or hurt, and mixed across repeats", comparison.mixed)
            warnings.append(["In ", link, " the change may be chance, since repeats both pass and fail."])
        if not whole.hurt and whole.regressed:
            link = self._cases("deeper", "failing on both sides, with a regressed check", whole.regressed)
            warnings.append([link, " already failed, and now another check fails."])
        if whole.not_comparable:
            link = self.change(Change.NOT_COMPARABLE, plural(len(whole.not_comparable), "case"))
            lost = self._cases("lost", "lost coverage", comparison.lost)
            lost_note: Phrase = [" Lost coverage: ", lost, "."] if comparison.lost else []
            warnings.append([link, f" cannot be compared: {self._obstacles()}.", *lost_note])
        if comparison.other_setup:
            link = self._cases("setup", "ran on another model or other settings", comparison.other_setup)
            old, new = setup_names(comparison.before.setups), setup_names(comparison.after.setups)
            warnings.append(["The model or settings differ too, in ", link, f": {old} before, {new} after."])
        return warnings
