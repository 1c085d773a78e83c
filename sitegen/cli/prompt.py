import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.editing import (
    dry_run_option,
    edit,
    finish,
    project_argument,
    refuse_options,
    say_some,
    unused_name,
)
from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import complain, printable, say, suggest
from sitegen.errors import InputError, about, choices, plural

if TYPE_CHECKING:
    from sitegen.model import Project


@click.command("prompt")
@project_argument
@click.argument("variant", metavar="[ID]", required=False)
@click.option(
    "--file", type=PATH, metavar="FILE", help="Set the prompt. {{input}} stands for a case's input."
)
@click.option(
    "--system-file", type=PATH, metavar="FILE", help="Set the system text. An empty file removes it."
)
@click.option("--name", metavar="TEXT", help="Set the variant's display name.")
@click.option(
    "--criteria-file", type=PATH, metavar="FILE", help="Set the criteria: one a line, or a JSON or YAML list."
)
@click.option("--checks-file", type=PATH, metavar="FILE", help="Set the shared checks: a JSON or YAML list.")
@click.option("--case", metavar="NAME", help="Print the prompt as it is sent for this case.")
@click.option("--system", is_flag=True, help="Print the system text instead of the prompt.")
@dry_run_option
def command(
    path: Path,
    variant: str | None,
    name: str | None,
    case: str | None,
    system: bool,
    dry_run: bool,
    **files: Path | None,
) -> None:
    """Set or print a prompt, or set the criteria or shared checks.

    A new ID adds a variant. With nothing to set, this prints the variant's template, or with --case
    the prompt to paste into a chat.
    """
    if name is None and not any(files.values()):
        _print(path, variant, case, system)
        return
    refuse_options("while setting something", case=case, system=system)
    if variant is None and (files["file"] or files["system_file"] or name is not None):
        raise InputError(
            "name the variant to set or add, as in `sitegen prompt PROJECT B --file prompt.txt`."
        )
    if variant is not None and not (files["file"] or files["system_file"] or name is not None):
        raise InputError(f'criteria and shared checks hold for every variant. Remove the id "{variant}".')
    _set(path, variant, name, files, dry_run)


def _set(
    path: Path, variant_id: str | None, name: str | None, files: dict[str, Path | None], dry_run: bool
) -> None:
    from msgspec.structs import replace

    from sitegen.edit.lookup import find_variant
    from sitegen.edit.prompts import set_variant, slot_warnings, whitespace_warnings
    from sitegen.files import read_document
    from sitegen.formats import parts

    given = {option: read_document(file) for option, file in files.items() if file}
    prompt = parts.read_prompt(given["file"]) if "file" in given else None
    system = parts.read_system(given["system_file"]) if "system_file" in given else None
    readers = {"criteria": parts.read_criteria, "checks": parts.read_checks}
    lists = {part: read(given[f"{part}_file"]) for part, read in readers.items() if f"{part}_file" in given}

    def change(old: "Project") -> "tuple[Project, tuple[Project, Project]]":
        new = replace(old, **lists) if any(getattr(old, part) != lists[part] for part in lists) else old
        if variant_id is not None:
            new = set_variant(new, variant_id, prompt=prompt, system=system, name=name)
        return new, (old, new)

    old, new = edit(path, change, dry_run=dry_run)
    _say_changes(old, new, variant_id, dry_run)
    if variant_id is None:
        finish(dry_run, "review", path)
        return
    variant = find_variant(new, variant_id)
    for warning in slot_warnings(new, variant) + whitespace_warnings(old, variant):
        complain(f"warning: {warning}")
    finish(dry_run, "worksheet", path, "--missing", "-o", unused_name(path, "worksheet"))


def _say_changes(old: "Project", new: "Project", variant_id: str | None, dry_run: bool) -> None:
    from sitegen.edit.prompts import recordings_shift, reviews_shift

    set_, added, went = ("Would set", "Would add", "would go") if dry_run else ("Set", "Added", "went")
    if new is old:
        say("Nothing changed: the project already says that.")
    if len(new.variants) > len(old.variants):
        say(f'{added} variant "{variant_id}".')
    elif new.variants != old.variants:
        stale, restored = recordings_shift(old, new)
        say(f'{set_} variant "{variant_id}". {plural(stale, "recording")} {went} stale{_again(restored)}.')
    counts = [plural(len(new.criteria), "criterion", "criteria")] if new.criteria != old.criteria else []
    counts += [plural(len(new.checks), "shared check")] if new.checks != old.checks else []
    if counts:
        outdated, restored = reviews_shift(old, new)
        effect = f"{plural(outdated, 'review')} {went} out of date{_again(restored)}"
        say(f"{set_} {' and '.join(counts)}. {effect}.")
    if new.criteria != old.criteria:
        say_some([f"{number}. {text}" for number, text in enumerate(new.criteria, 1)])


def _again(count: int) -> str:
    return f", and {count:,} {'is' if count == 1 else 'are'} current again" if count else ""


def _print(path: Path, variant_id: str | None, case: str | None, wants_system: bool) -> None:
    from sitegen.edit.lookup import find_variant
    from sitegen.edit.prompts import slot_warnings
    from sitegen.edit.recordings import row_to_paste
    from sitegen.formats.store import load_project

    project = load_project(path)
    with about(path):
        if variant_id is None:
            ids = choices(each.id for each in project.variants)
            raise InputError(
                f"name the variant to print, or a file to set something from. Choose from: {ids}."
            )
        variant = find_variant(project, variant_id)
        texts = variant if case is None else row_to_paste(project, case, variant_id)
    _write_exactly((texts.system or "") if wants_system else texts.prompt)
    # Standard output holds the text alone, so that it can be piped to a clipboard or a file.
    with redirect_stdout(sys.stderr):
        if texts.system and not wants_system:
            say("This variant also has system text. Print it with --system.")
        for warning in slot_warnings(project, variant):
            say(f"warning: {warning}")
        if case is None:
            suggest(
                "prompt",
                path,
                variant_id,
                *(["--system-file", "system.txt"] if wants_system else ["--file", "prompt.txt"]),
            )
        else:
            suggest("record", path, "--case", case, "--variant", variant_id)


def _write_exactly(text: str) -> None:
    if not sys.stdout.isatty():
        click.echo(text.encode("utf-8", "backslashreplace"))
        return
    say(text)
    if printable(text) != text:
        complain(
            "warning: a key or a control character is hidden above. Redirect this to get the exact text."
        )
