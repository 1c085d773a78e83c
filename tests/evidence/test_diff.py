from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.evidence.diff import Found, changed_sentences, classify, word_diff
from sitegen.render.texts import text_diff

TEXTS = st.lists(st.sampled_from(["a", "b", "cc", " ", " ", "\n", "\t", "日", "\u3000", "é"])).map("".join)
WORDS = st.lists(st.sampled_from(["a", "b", "cc", "d"]), max_size=12)


@settings(max_examples=400)
@given(TEXTS, TEXTS)
def test_a_diff_rebuilds_both_texts(old, new):
    spans = word_diff(old, new)
    assert "".join(text for side, text in spans if side is not Found.NEW) == old
    assert "".join(text for side, text in spans if side is not Found.OLD) == new


@given(WORDS, WORDS)
def test_the_words_kept_are_a_longest_common_subsequence(old, new):
    @cache
    def longest(i, j):
        if i == len(old) or j == len(new):
            return 0
        return 1 + longest(i + 1, j + 1) if old[i] == new[j] else max(longest(i + 1, j), longest(i, j + 1))

    spans = word_diff(" ".join(old), " ".join(new))
    assert sum(len(text.split()) for side, text in spans if side is Found.BOTH) == longest(0, 0)


def test_a_changed_line_keeps_its_line_breaks_once():
    spans = word_diff("One\n\nAnswer.\n\nEnd", "One\n\nReply.\n\nEnd")
    assert [(side, text) for side, text in spans if side is not Found.BOTH] == [
        ("removed", "Answer."),
        ("added", "Reply."),
    ]


def test_japanese_is_diffed_by_character():
    assert [text for side, text in word_diff("今日は晴れ", "今日は雨") if side is Found.BOTH] == ["今日は"]


def test_it_says_when_only_whitespace_differs_or_the_texts_are_too_long():
    assert text_diff("", "a b", "a\nb", None).note == "Only whitespace differs."
    long = text_diff("", "a " * 20_000, "b " * 20_000, None)
    assert "side by side" in long.note
    assert [side.text for side in long.sides] == ["a " * 20_000, "b " * 20_000]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Never return JSON.", "constraint"),
        ("Return JSON.", "format"),
        ("You are a clerk.", "persona"),
        ("For example, a kettle.", "example"),
        ("Be friendly.", "tone"),
        ("The shop is in Oslo.", "other"),
    ],
)
def test_a_sentence_gets_the_first_class_that_matches(sentence, kind):
    assert classify(sentence) == kind


def test_only_added_and_removed_sentences_are_listed():
    found = changed_sentences("Keep this. Be brief.", "Use a table.\nKeep  this.")
    assert [(each.side, each.text) for each in found] == [("removed", "Be brief."), ("added", "Use a table.")]
