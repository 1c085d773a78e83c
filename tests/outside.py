"""Small files in other tools' layouts, written for these tests, and ways to read them."""

import io
import json
import zipfile

import openpyxl

from sitegen.edit.importing import Merging, import_contents, prepared, starting_project
from sitegen.evidence.evaluate import evaluate
from sitegen.files import Document
from sitegen.formats.imports import ImportOptions, read_imports
from sitegen.formats.sources import find_files, read_sources
from sitegen.formats.store import load_project, update_project

CONTAINS = {"type": "contains", "value": "good"}


def part(assertion, passed, **more):
    reason = "Assertion passed" if passed else f"Missed {assertion.get('value')}"
    return {"pass": passed, "score": int(passed), "reason": reason, "assertion": assertion} | more


def row(text, *parts, column=0, at=0, output="good", test=None, **more):
    """A promptfoo row whose test has the assertions of `parts`."""
    success = more.pop("success", all(each["pass"] for each in parts))
    variables = text if isinstance(text, dict) else {"question": text}
    grading = {
        "pass": success,
        "score": int(bool(success)),
        "reason": "Overall" if parts else "No assertions",
    }
    return {
        "promptIdx": column,
        "testIdx": at,
        "prompt": {"raw": f"Ask: {text}", "label": "AB"[column]},
        "provider": {"id": "mock:model", "label": ""},
        "vars": variables,
        "testCase": {"vars": variables, "assert": [each.get("assertion") for each in parts]} | (test or {}),
        "response": {"output": output},
        "success": success,
        "failureReason": 0 if success else 1,
        "gradingResult": grading | {"componentResults": list(parts)},
    } | more


def export(*rows, prompts=(("A", "Ask: {{question}}"),), **config):
    """The rows take their labels from `prompts`, which are each a label and a template."""
    listed = [{"label": label, "raw": raw, "provider": "mock:model"} for label, raw in prompts]
    for each in rows:
        each["prompt"]["label"] = prompts[each["promptIdx"]][0]
    summary = {"version": 3, "timestamp": "2026-01-01T00:00:00Z", "prompts": listed, "results": list(rows)}
    return {"results": summary | {"stats": {}}, "config": config}


def sample(id, value="C", epoch=1, text="Is it so?", output="Yes", **more):
    answer = {"role": "assistant", "content": output}
    return {
        "id": id,
        "epoch": epoch,
        "input": text,
        "target": "Yes",
        "messages": [{"role": "user", "content": text}, answer],
        "output": {"choices": [{"message": answer, "stop_reason": "stop"}], "time": 0.5},
        "scores": {"match": {"value": value}},
    } | more


def log(*samples, template="{prompt}", **task):
    return {
        "version": 2,
        "status": "success",
        "eval": {"task": "quiz", "model": "mock/model", "created": "2026-01-01T00:00:00Z"} | task,
        "plan": {"steps": [{"solver": "prompt_template", "params": {"template": template}}]},
        "samples": list(samples),
    }


def write_eval(path, data, header="header.json", module=zipfile, method=zipfile.ZIP_DEFLATED):
    with module.ZipFile(path, "w", method) as archive:
        for each in data["samples"]:
            archive.writestr(f"samples/{each['id']}_epoch_{each['epoch']}.json", json.dumps(each))
        archive.writestr(header, json.dumps({key: data[key] for key in data if key != "samples"}))
    return path


def workbook(*sheets, formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{at}")
        for cells in rows:
            sheet.append(cells)
    for cell, number_format in formats:
        book["S0"][cell].number_format = number_format
    book.save(file)
    return file.getvalue()


def json_lines(rows):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in rows)


def source(*paths, pass_score=1.0):
    [found] = read_sources(find_files(paths), pass_score)
    return found.project


def states(project):
    """Per variant, the state of every recording, case by case."""
    cases = evaluate(project).cases
    return {
        variant.id: [str(trial.state) for case in cases for trial in case.cells[column].trials]
        for column, variant in enumerate(project.variants)
    }


def import_file(path, into, *, columns=(), sheet=None, variant=None, **merging):
    """Import as the command does, and return the saved project."""
    documents = [Document(path.name, path.read_bytes())]
    contents = prepared(read_imports(documents, ImportOptions(columns, sheet, variant)), variant)
    start = starting_project(into.stem, contents)
    update_project(into, lambda old: import_contents(old, contents, Merging(**merging)), start=start)
    return load_project(into)


def imported(folder, name, content, **options):
    """Save `content` under `name`, and import it into the folder's project.json."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_file(folder / name, folder / "project.json", **options)
