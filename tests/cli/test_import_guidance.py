"""What `import` makes of a table that was written for people, and what it says about that."""

import io

import openpyxl
import pytest

from sitegen.errors import InputError
from sitegen.formats.store import load_project
from sitegen.model import Check, input_hash
from tests.edit_helpers import run
from tests.helpers import case, project, write
from tests.outside import states


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p.json"


@pytest.fixture
def take(path):
    def run_import(content, *options, name="cases.csv"):
        path.with_name(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("import", path.with_name(name), "--into", path, *options).output

    return run_import


def cases(path):
    return load_project(path).cases


@pytest.mark.parametrize(
    ("more", "table"),
    [
        ({}, 'name,variant,prompt,output\na,A,"Answer.\n\nHelp me, says Canary",good\n'),
        (
            {"vars": {"who": "Bo"}},
            "name,input,who,variant,prompt,output\na,Help me,Canary,A,Canary: Help me,good\n",
        ),
    ],
)
def test_a_stale_response_does_not_bring_removed_text_back(path, take, more, table):
    write(path, project(case("a", input="Help me", **more)))
    take(table)
    assert cases(path)[0].recordings[0].input_hash is None
    assert "Canary" not in run("report", path, "--history").output
    assert "Canary" in run("report", path, "--history", "--removed-text").output


def test_a_stale_response_that_gives_todays_input_is_tied_to_it(path, take):
    write(path, project(case("a", input="Help me")))
    take("name,input,variant,prompt,output\na,Help me,A,Old prompt: Help me,good\n")
    [only] = cases(path)
    assert only.recordings[0].input_hash == input_hash(only)


def test_an_external_prompt_from_an_edited_input_stays_stale(path, take):
    take("name,input,variant,prompt,output\na,Help Canary,A,1 Help Canary,x\nb,Hi,A,2 Hi,x\n")
    take("name,input\na,Help\n", "--update")
    take("name,variant,prompt,output\na,A,1 Help Canary,y\n")
    assert len(cases(path)[0].recordings) == 2
    assert "Canary" not in run("report", path, "--history").output


@pytest.mark.parametrize(
    "table",
    [
        "name,input,Notes\na,hi,Canary\n",
        "input,Notes\nhi,Canary\n",
        "input,Notes,variant,prompt,output\nhi,Canary,A,hi,good\n",
    ],
)
def test_an_unused_column_is_pointed_out_and_can_be_taken_back(path, take, table):
    said = take(table)
    assert "published" in said and "--update --column ignore=Notes" in said
    assert "published" not in take(table, "--update", "--column", "ignore=notes")
    assert len(cases(path)) == 1 and "Canary" not in path.read_text()


def test_ignoring_a_column_leaves_other_vars_and_other_cases(path, take):
    old = {"Notes": "x", "city": "Oslo"}
    write(path, project(case("a", input="hi", vars=old), case("b", input="hi", vars=old)))
    assert "1 updated" in take("name,input,Notes\na,hi,x\n", "--update", "--column", "ignore=Notes")
    assert [each.vars for each in cases(path)] == [{"city": "Oslo"}, old]


def test_a_var_that_a_prompt_uses_needs_no_warning(path, take):
    write(path, project(variants=[{"id": "A", "system": "In {{city}}", "prompt": "{{input}}"}]))
    assert "warning" not in take("input,city\nhi,Oslo\n")


@pytest.mark.parametrize(
    ("required", "forbidden"), [("Must include", "Must NOT include"), ("Should contain", "shouldn't_mention")]
)
def test_usual_headings_become_checks(path, take, required, forbidden):
    header = f"Test #,Customer message,{required},{forbidden},prompt,variant,output"
    take(f"{header}\n7,hi,sorry,refund,hi,A,sorry: a refund\n")
    [only] = cases(path)
    assert (only.name, only.input, only.vars) == ("7", "hi", {})
    assert only.checks == (Check("contains", "sorry"), Check("not-contains", "refund"))
    assert states(load_project(path)) == {"A": ["fail"]}


@pytest.mark.parametrize(
    "heading", ["Must inclde", "Should contain", "Reply must have", "Do not promise", "Max words", "Forbiden"]
)
def test_a_heading_that_only_looks_like_a_check_is_refused(take, heading):
    table = f"input,Must include,{heading}\nhi,a,b\n"
    with pytest.raises(InputError, match="looks like a check"):
        take(table)
    assert "1 case added" in take(table, "--column", f"var={heading}")


def test_doubtful_cells_are_pointed_out(take):
    said = take(
        'input,Must not include,Expected,tags\na,"refund you, full refund",yes,Refund\n'
        'b,refund; guarantee,,refund\nc,"£1,000\nfree",,late\n'
    )
    assert 'line 2, column "Must not include": "refund you, full refund"' in said
    assert 'line 3, column "Must not include": "refund; guarantee"' in said
    assert "line of its own" in said and "£1,000" not in said
    assert 'must equal the text under "Expected" exactly' in said
    assert '"Refund", "refund"' in said and '"late"' not in said


def test_a_workbook_says_what_was_read(path, take):
    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title = "Fares"
    for row in (["Title"], ["tags", "input", "expected"], ["fare", "a", 12.5], [None, "b", 3], [None, "c"]):
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A3:A4")
    sheet.row_dimensions[4].hidden = True
    sheet["C3"].number_format = '"£"#,##0.00'
    book.save(file)
    said = take(file.getvalue(), name="cases.xlsx")
    assert [each.tags for each in cases(path)] == [("fare",), ("fare",), ()]
    for words in (
        'sheet "Fares"',
        "1 hidden row",
        "1 merged cell",
        "without their format",
        'cell C3: "12.5"',
    ):
        assert words in said
    assert "C4" not in said


@pytest.mark.parametrize(
    ("name", "content", "options", "mend"),
    [
        ("c.csv", "input\n£5\n".encode("cp1252"), (), 'line 2.*"CSV UTF-8".*xlsx'),
        ("c.csv", "input\nhi\n".encode("utf-16-le"), (), '"CSV UTF-8".*xlsx'),
        ("c.yaml", r'- {input: hi, checks: [regex: "ORD-\d+"]}', (), "single quotes"),
        ("c.yaml", r'- input: "C:\users"', (), "single quotes"),
        ("c.csv", "Customer message\nhi\n", ("--column", "Customer message=input"), "Swap.*input=Customer"),
        ("c.csv", "Says\nhi\n", ("--column", "Says=input"), "Swap.*input=Says"),
    ],
)
def test_a_refusal_names_the_mend(take, name, content, options, mend):
    with pytest.raises(InputError, match=mend):
        take(content, *options, name=name)
