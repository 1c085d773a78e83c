import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of project files."""
    from sitegen.formats.jsonfile import dump_json
    from sitegen.formats.schema import project_schema

    click.echo(dump_json(project_schema()), nl=False)
