from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitegen.cli.editing import dry_run_option, finish, unused_name
from sitegen.cli.publishing import PATH
from sitegen.cli.terminal import say, suggest
from sitegen.errors import InputError, plural

if TYPE_CHECKING:
    from sitegen.model import Project


@click.command("init")
@click.argument("path", metavar="FILE", type=PATH, required=False)
@click.option("--pack", metavar="NAME", help="Start from ready prompts, checks, criteria and cases.")
@click.option("--name", metavar="TEXT", help="The project's title. Default: the pack's, or the file's name.")
@click.option("--list", "list_packs", is_flag=True, help="List the packs.")
@dry_run_option
def command(path: Path | None, pack: str | None, name: str | None, list_packs: bool, dry_run: bool) -> None:
    """Start a project, blank or from a pack.

    FILE must not exist. A pack holds no responses.
    """
    from msgspec.structs import replace

    from sitegen.formats.packs import blank_project, load_pack, pack_names
    from sitegen.formats.store import create_project

    if list_packs:
        for each in pack_names():
            say(f"{each:18}{load_pack(each).notes.splitlines()[0]}")
        suggest("init", path or "projects/test.json", "--pack", pack_names()[0])
        return
    if path is None:
        raise InputError(
            "name the FILE to create, such as projects/test.json, or use --list to see the packs."
        )
    project = blank_project(path.stem) if pack is None else load_pack(pack)
    project = replace(project, name=name or project.name)
    create_project(path, project, dry_run=dry_run)
    size = f"{plural(len(project.variants), 'variant')} and {plural(len(project.cases), 'case')}"
    say(f"{'Would create' if dry_run else 'Created'} {path}: “{project.name}”, with {size}.")
    if dry_run:
        _preview(project)
    if project.cases:
        finish(dry_run, "worksheet", path, "-o", unused_name(path, "worksheet"))
    else:
        say("Add your cases from a table, or see the ready packs with `sitegen init --list`.")
        finish(dry_run, "import", "cases.csv", "--into", path)


def _preview(project: "Project") -> None:
    from textwrap import indent

    from sitegen.checks import describe

    sections = {f"Variant {variant.id}": [variant.prompt] for variant in project.variants} | {
        "Shared checks": [describe(check) for check in project.checks],
        "Criteria": list(project.criteria),
        "Cases": [f"{case.name} ({', '.join(case.tags)})" for case in project.cases],
    }
    for heading, lines in sections.items():
        if lines:
            say(f"\n{heading}\n" + indent("\n".join(lines), "  "))
    say()
