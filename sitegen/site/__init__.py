"""The site on disk: building it, keeping its folder, watching and previewing."""
