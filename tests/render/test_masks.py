import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.render.masks import MASK, Masker, may_need_cleaning
from tests.decided import decided
from tests.helpers import case, project, sitegen, write
from tests.reports import all_output, evidence_of, report

BODY = (
    "Zq7" + "x9K2" * 8
)  # made up, and joined to its prefix only here, so that no scanner takes it for a key
KEYS = [
    *(
        prefix + BODY
        for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "github_pat_", "hf_", "xoxb-", "AIza")
    ),
    "AKIA" + "Q7" * 8,
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("key", KEYS)
def test_a_credential_is_masked_by_default(key):
    assert Masker().clean(f'key="{key}" ok') == f'key="{MASK}" ok'
    assert may_need_cleaning([key])


def test_ordinary_text_is_left_alone():
    text = "A risk-assessment-for-Q3-2026-planning, sk-learn, the bearer of news, https://example.org/a/long/path\n\t日本"
    assert Masker().clean(text) == text


@settings(max_examples=500)
@given(
    st.lists(
        st.characters(max_codepoint=0x2100)
        | st.sampled_from(["\ud83d", "\ufffe", "\\", "Bearer ", BODY, *KEYS]),
        max_size=4,
    )
)
def test_the_quick_test_misses_nothing_that_cleaning_changes(pieces):
    text = "".join(pieces)
    assert may_need_cleaning([text]) or Masker().clean(text) == text


def test_overlapping_patterns_mask_all_that_either_matches():
    assert Masker(["abc", "bcdef", "x*"]).clean("1abcdef2") == f"1{MASK}2"


def everywhere(secret):
    """A project with `secret` in each of its texts."""
    checks = [{"type": "not-contains", "value": secret}, {"type": "json-equals", "value": {secret: [secret]}}]
    review = {"criteria": [secret], "checks": checks, "assessments": [{"result": "fail", "note": secret}]}
    review |= {"note": secret, "reviewer": secret, "started_at": secret}
    call = {"model": secret, "settings": {secret: secret}, "recorded_at": secret, "reviews": [review]}
    call["grades"] = [{"name": secret, "reason": secret, "source": secret, "score": secret}]
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in secret)
    cases = [
        case(
            secret,
            [call | {"output": f"old {secret}"}, call | {"output": secret}],
            {"error": secret},
            input=secret,
        ),
        case(
            "long", f"{'word ' * 16}{secret}", f'{{"k": "{escaped}"}}', vars={secret: secret}, tags=[secret]
        ),
        case("other", "x", "y", tags=[secret]),
    ]
    data = project(*cases, name=secret, notes=secret, criteria=[secret], checks=checks)
    data["variants"].append({"id": secret, "name": secret, "system": secret, "prompt": secret})
    data = decided(data, why=secret, by=secret)
    data["cases"][0]["recordings"][1]["output"] = f"new {secret}"
    return data


@pytest.mark.parametrize(("secret", "masks"), [(KEYS[0], []), ("zq7-canary", ["zq7-\\w+"])])
def test_a_masked_value_is_in_no_byte_of_any_format(tmp_path, secret, masks):
    path = write(tmp_path / "in" / f"{secret}.json", everywhere(secret))
    old = write(tmp_path / "old" / f"{secret}.json", everywhere(secret))
    (path.parent / "site.yaml").write_text(f"title: {secret}")
    output = all_output(path, masks=masks, baseline=[old], removed_text=True)
    assert MASK in output
    assert "zq7" not in output.lower()
    checked = sitegen("check", path, *(f"--mask={each}" for each in masks), status=1)
    assert "zq7" not in checked.stdout.lower()


def test_a_value_found_by_its_context_is_masked_where_it_stands_alone(tmp_path):
    checks = [{"type": "json-equals", "value": {"pin": 1}}]
    data = project(case("a", '{"pin": "hunter2"}'), case("b", "It is hunter2"), checks=checks)
    assert "hunter2" not in all_output(write(tmp_path / "in" / "p.json", data), masks=['(?<="pin": ")\\w+'])


def test_a_number_in_a_check_is_masked_too(tmp_path):
    data = project(case("a", "1"), checks=[{"type": "json-equals", "value": 4111111111111111}])
    assert "41111" not in all_output(write(tmp_path / "in" / "p.json", data), masks=[r"\d{16}"])


def test_checks_see_the_original():
    data = project(case("a", KEYS[0]), checks=[{"type": "contains", "value": BODY}])
    assert evidence_of(data).variants[0].passes == 1


def test_an_error_message_is_masked(tmp_path):
    path = write(tmp_path / "p.json", project(case(KEYS[0], tags="zq7-canary")))
    assert "zq7" not in sitegen("report", path, "--mask", "zq7-canary", status=2).stderr.lower()


@pytest.mark.parametrize(
    "name", ["xai-grok-4-fast-non-reasoning", "sk-refund-request-001", "risk-or-reward-plan-for-2026"]
)
def test_a_name_is_not_taken_for_a_key(name):
    assert Masker().clean(name) == name


@pytest.mark.parametrize(
    ("mask", "value", "output", "trace"),
    [
        (r"^ACC\d+$", "ACC123456", "good", "ACC123456"),
        (r"\bJaneDoe\b", "JaneDoe", '"Name:\\nJaneDoe"', "JaneDoe"),
        ("José Núñez", "José Núñez", json.dumps("José Núñez"), "Jos\\u00e9"),
    ],
)
def test_a_masked_value_is_gone_where_its_pattern_would_miss_it(tmp_path, mask, value, output, trace):
    path = write(tmp_path / "in" / "p.json", project(case("c", output, input=value)))
    assert trace in all_output(path)
    assert trace not in all_output(path, masks=[mask])


@given(st.lists(st.text("ab.", min_size=1, max_size=5), min_size=1), st.text("ab. "))
def test_exact_values_are_masked_as_a_plain_alternation_would(values, text):
    alternation = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    assert Masker(values=set(values)).clean(text) == re.sub(alternation, MASK, text)


def test_a_mask_changes_no_count_cost_or_gate(tmp_path):
    usage = {"usage": {"input_tokens": 10**6, "output_tokens": 0}}
    calls = [{"output": "bad", "model": "acme-1"}]
    calls += [{"output": f"good acme-{n}", "model": "acme-2"} | usage for n in range(4)]
    data = json.dumps(decided(project(case("c", "good", calls)), "A")).replace('"A"', '"acme-a"')
    path = write(tmp_path / "p.json", json.loads(data.replace('"B"', '"acme-b"')))
    (tmp_path / "site.yaml").write_text("masks: ['acme-\\w']\nprices: {acme-2: {input: 3, output: 0}}")
    _, second = json.loads(report(path, "json"))["cases"][0]["results"].values()
    assert [(each["pass"], each["distinct"]) for each in second["repeats"]] == [(0, 1), (4, 4)]
    assert ',"no",' in report(path, "csv").splitlines()[2] and ",3.0," in report(path, "csv")
    printed = sitegen(
        "check", path, "--variant=acme-b", "--min-repeat-pass=0.8", "--require-decision", status=1
    ).stdout
    assert "2 of 2 gates failed" in printed and "acme" not in printed


@pytest.mark.parametrize(
    "before", ["Bearer ", "aws_secret_access_key = ", "https://hooks.slack.com/services/"]
)
@pytest.mark.parametrize("around", ["{}", "a-long-harmless-run-of-words 日本\n{}\n."])
def test_a_secret_known_by_the_words_before_it_is_masked(before, around):
    text = around.format(before + (BODY * 2)[:40])
    assert Masker().clean(text) == around.format(before + MASK)
    assert may_need_cleaning([text])
