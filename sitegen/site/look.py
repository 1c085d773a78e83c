"""Reading the CSS and the templates that the settings name."""

from sitegen.errors import InputError
from sitegen.files import read_document
from sitegen.render.html import Look
from sitegen.site.reading import Reading


def read_look(reading: Reading) -> Look:
    settings, templates = reading.settings, []
    css = read_document(reading.beside_settings(settings.css)).text() if settings.css else ""
    if settings.templates:
        folder = reading.beside_settings(settings.templates)
        if not folder.is_dir():
            raise InputError(
                f"{reading.settings_path}: the templates folder {folder} does not exist. Correct it."
            )
        files = sorted(
            path for path in folder.iterdir() if path.suffix in (".html", ".css") and path.name[0] != "."
        )
        reading.paths += files
        templates = [(path.name, read_document(path).text()) for path in files]
    return Look(css, tuple(templates))
