from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from sitegen.cli.build import describe
from sitegen.cli.publishing import content_options, site_option, source_options
from sitegen.cli.terminal import complain, printable, say
from sitegen.errors import InputError


@click.command("watch")
@site_option
@click.option(
    "--serve", type=click.IntRange(0, 65535), metavar="PORT", help="Preview on 127.0.0.1, with reload."
)
@source_options
@content_options
def command(output: Path, serve: int | None, max_size: int | None, **options: Any) -> None:
    """Rebuild the site whenever its files change.

    An error is shown, and the last good site stays. Ctrl-C stops.
    """
    from sitegen.site.build import Site
    from sitegen.site.output import Written
    from sitegen.site.reading import Options
    from sitegen.site.watch import watch

    preview = None
    if serve is not None:
        from sitegen.site.serve import Preview

        preview = Preview(output, serve)
        say(f"Serving {preview.url}")

    def report(result: Written | InputError, seconds: float) -> None:
        error = printable(str(result)) if isinstance(result, InputError) else ""
        changed = isinstance(result, Written) and result.written + result.removed > 0
        if preview and (changed or error != preview.error or not preview.build):
            preview.reload(error)
        if isinstance(result, InputError):
            complain(f"error: {result}")
        else:
            say(f"Built {output / 'index.html'} in {seconds:.2f} s: {describe(result)}. Watching.")

    with suppress(KeyboardInterrupt):
        watch(Site(output, max_size, remembers=True), Options(**options), report)
