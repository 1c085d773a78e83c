from typing import Any

import click

from sitegen.cli.publishing import Number, source_options
from sitegen.cli.terminal import Exit, say

_SHARE = Number(0, 1)


@click.command("check")
@click.option("--min-pass", type=_SHARE, metavar="SHARE", help="This share of all cases passes, such as 0.9.")
@click.option(
    "--max-hurt", type=click.IntRange(0), metavar="N", help="At most N cases are hurt or lose coverage."
)
@click.option("--allow-removed", is_flag=True, help="Changed and removed cases do not count as hurt.")
@click.option(
    "--min-repeat-pass", type=_SHARE, metavar="SHARE", help="Each case passes this share of its repeats."
)
@click.option("--require-review", is_flag=True, help="Every case is accepted in a current review.")
@click.option(
    "--require-decision", is_flag=True, help="The newest decision matches, and chose a gated variant."
)
@click.option("--variant", "variants", multiple=True, metavar="ID", help="Gate only this variant.")
@source_options
def command(**options: Any) -> int:
    """Gate a change in CI: exit with 1 when a rule fails.

    With no rule, every case must pass and none may be mixed. Flags add to the gates in site.yaml, and
    override one of the same name. It gates every variant but the reference; with one variant or a baseline,
    all of them.
    """
    from msgspec.structs import replace

    from sitegen.evidence.gates import Gates
    from sitegen.site.gating import gate
    from sitegen.site.reading import Options, Reading

    flags = {name: options.pop(name) for name in Gates.__struct_fields__}
    given = {name: value for name, value in flags.items() if value not in (None, ()) and value is not False}
    reading = Reading(Options(**options)).read()
    lines, held = gate(reading, replace(reading.settings.gates, **given))
    say("\n".join(lines))
    return Exit.DONE if held else Exit.GATE_FAILED
