import json
import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

import sitegen
from sitegen.site.build import Site
from sitegen.site.output import OutputFolder
from sitegen.site.reading import Options, Reading
from tests.decided import decided
from tests.helpers import GOOD, case, project, recording, write
from tests.reports import files_in

SETTINGS = [
    "",
    "title: Other",
    "masks: [good]",
    "masks: ['(?<=pin )\\w+']",
    "baselines: {p: ../old.json}",
    "baselines: {p: ../old.json}\nprices: {m: {input: 1, output: 2}}\ncurrency: EUR",
    "css: extra.css",
    "templates: look",
]
USAGE = {"model": "m", "usage": {"input_tokens": 3, "output_tokens": 4}}


def edits(data, folder, step, number):
    """Each edit changes one input, in a way that `number` picks."""
    cases = data["cases"]
    one = cases[number % len(cases)]
    last = one["recordings"][-1]
    review = {"criteria": data["criteria"], "checks": data["checks"], "assessments": [{"result": "fail"}]}
    return [
        lambda: last.update(output=["good", "bad", "pin hunter2", "hunter2"][number % 4]),
        lambda: last.update(settings={"a": [True, 1][number % 2]}),
        lambda: last.update(reviews=[review]),
        lambda: one["recordings"].append(recording("B", one["input"], "bad")),
        lambda: one.update(input=f"Input {number}"),
        lambda: one["name"] != "kept" and one.update(name=f"renamed{step}"),
        lambda: one.update(tags=[f"t{number % 3}"]),
        lambda: one.update(vars=dict([("a", "1"), ("b", "2")][:: 1 if number % 2 else -1])),
        lambda: cases.insert(number % 3, case(f"new{step}", "good", "bad")),
        lambda: one["name"] != "kept" and cases.remove(one),
        cases.reverse,
        lambda: data.update(checks=[GOOD, {"type": "max-words", "value": number % 3}]),
        lambda: data.update(criteria=[f"Criterion {number}"], name=f"Name {number}"),
        lambda: data["variants"][1].update(prompt=["Answer briefly.", "New."][number % 2] + "\n\n{{input}}"),
        lambda: data.update(decisions=decided(data)["decisions"]),
        lambda: write(folder / "old.json", data),
        lambda: (folder / "in" / "site.yaml").write_text(SETTINGS[number % len(SETTINGS)]),
        lambda: (folder / "in" / "site.yaml").write_text(SETTINGS[4 + number % 4]),
        lambda: (folder / "in" / "extra.css").write_text(f"p {{ order: {number} }}"),
        lambda: (folder / "in" / "look" / "badge.html").write_text(
            f"{{% macro badge(s) %}}{number}{{% endmacro %}}"
        ),
        lambda: shutil.rmtree(folder / "site" / "p" / "cases"),
        lambda: (folder / "site" / "p" / "index.html").write_text("tampered"),
    ]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 21), st.integers(0, 50)), min_size=4, max_size=8))
def test_an_incremental_build_gives_the_bytes_of_a_cold_one(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("edits")
    cases = [
        case("kept", USAGE | {"output": "good"}, "hunter2"),
        case("b", "good", "good"),
        case("c", "bad", "good"),
    ]
    data = json.loads(json.dumps(project(*cases, criteria=["One"])))
    source = write(folder / "in" / "p.json", data)
    write(folder / "old.json", data)
    (folder / "in" / "look").mkdir()
    (folder / "in" / "extra.css").touch()
    site = Site(folder / "site", remembers=True)
    site.build(Reading(Options(sources=(source,))).read())
    for step, (edit, number) in enumerate(steps):
        edits(data, folder, step, number)[edit]()
        write(source, data)
        site.build(Reading(Options(sources=(source,))).read())
        sitegen.build(source, folder / f"cold{step}")
        assert files_in(folder / "site") == files_in(folder / f"cold{step}")


def test_a_pattern_is_tried_again_once_its_cause_is_gone(tmp_path):
    site, checks = Site(tmp_path / "site", remembers=True), [{"type": "regex", "value": "^(a|aa|a?)+$"}]
    for first in ("a" * 60 + "!", "aa"):
        cases = [case(f"c{number}", first if number < 3 else "aaa") for number in range(10)]
        site.build(
            Reading(Options(sources=(write(tmp_path / "p.json", project(*cases, checks=checks)),))).read()
        )
    sitegen.build(tmp_path / "p.json", tmp_path / "cold")
    assert files_in(tmp_path / "site") == files_in(tmp_path / "cold")


def test_a_site_deleted_just_as_it_is_written_comes_back_whole(tmp_path, monkeypatch):
    source = write(tmp_path / "p.json", project(case("a", "good", "bad")))
    site, update = Site(tmp_path / "site", remembers=True), OutputFolder.update

    def update_and_delete(folder, *arguments):
        written = update(folder, *arguments)
        shutil.rmtree(site.folder)
        return written

    with monkeypatch.context() as patch:
        patch.setattr(OutputFolder, "update", update_and_delete)
        site.build(Reading(Options(sources=(source,))).read())
    site.build(Reading(Options(sources=(source,))).read())
    sitegen.build(source, tmp_path / "cold")
    assert files_in(site.folder) == files_in(tmp_path / "cold")
