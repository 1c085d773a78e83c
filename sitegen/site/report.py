"""One project as one file, in any format."""

from pathlib import Path
from urllib.parse import quote, urlsplit

import msgspec

from sitegen.errors import InputError
from sitegen.files import read_document, replace_file
from sitegen.formats.kinds import is_input
from sitegen.render.publish import Publication
from sitegen.site.reading import Reading


def project_url(base: str, folder: str) -> str:
    """The address of a project's folder, from that of the site."""
    try:
        parts = urlsplit(base)
    except ValueError:
        parts = urlsplit("")
    if (
        parts.scheme not in ("http", "https")
        or not parts.netloc
        or "@" in parts.netloc
        or parts.query
        or parts.fragment
    ):
        raise InputError(
            "--url must be the site's address, such as https://example.org/reports, and nothing more."
        )
    site = quote(base.removesuffix("index.html").rstrip("/"), safe="/:%~")
    return f"{site}/{folder}/"


def report_text(
    reading: Reading,
    publication: Publication,
    format: str,
    *,
    brief: bool,
    url: str | None,
    max_size: int | None,
) -> str:
    url = project_url(url, publication.folder) if url else None
    if format == "html":
        from sitegen.render.html import Html
        from sitegen.render.single_file import single_file
        from sitegen.site.look import read_look

        return single_file(Html(read_look(reading)), publication, max_size)
    if format == "md":
        from sitegen.render import markdown

        return markdown.brief(publication, url) if brief else markdown.full_record(publication, url, max_size)
    if format == "json":
        from sitegen.render.summary import summary_of

        return msgspec.json.format(msgspec.json.encode(summary_of(publication, url))).decode() + "\n"
    from sitegen.render import junit, slack, spreadsheet

    writers = {"slack": slack.slack_text, "junit": junit.junit_xml, "csv": spreadsheet.csv_text}
    return writers[format](publication, url)


def save_report(reading: Reading, path: Path, data: bytes) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Give -o the name of a file.")
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(data)
        return
    if path.exists() and (
        any(each.exists() and path.samefile(each) for each in reading.paths) or is_input(read_document(path))
    ):
        raise InputError(
            f"{path}: -o never replaces a source, a project, a worksheet, a batch file or a case set, "
            "and this looks like one. Choose another name."
        )
    replace_file(path, data)
