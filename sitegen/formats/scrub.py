"""Keeping the machine that another tool ran on out of a report."""

import re

_STACK = re.compile(
    r"\n[ \t]+at \S[^\n]*(?::\d+:\d+\)?|<anonymous>\)?|\(index \d+\))(?=\n|\Z)"  # a JavaScript frame
    r"|Traceback \(most recent call last\):\n(?:[ \t][^\n]*\n?)*"
    r"|\n[ \t]*File \"[^\n\"]+\", line \d+[^\n]*(?:\n {4,}[^\n]*)*"
)
_STEP = r"[^\s/\\\"'`<>|(),;]{1,255}"
_ROOTS = "home|Users|root|tmp|var|private|usr|opt|mnt|srv|app|builds|workspaces?|work|github|content|Volumes"
_CODE = "py|[cm]?[jt]s|rb|go|sh|jsonl?|ya?ml|txt|csv"
_FOLDERS = re.compile(
    rf"""(?:
        file://(?:/|[A-Za-z]:[/\\])                                 # a file address
      | (?<![\w.:/\\~}})\]-])(?:
            [A-Za-z]:[/\\]{{1,2}} | ~/ | /(?=(?:{_ROOTS})/)         # a drive, or a usual root
          | /(?=(?:{_STEP}/){{1,40}}{_STEP}\.(?:{_CODE})\b)         # any other path to a source file
        )
    )
    (?:Users[/\\]{{1,2}}{_STEP}\ {_STEP}[/\\]{{1,2}})?              # a home folder with a space
    (?:{_STEP}[/\\]{{1,2}})*""",
    re.VERBOSE,
)
_SECRET_NAME = re.compile(r"key|secret|token|passw|auth|credential|cookie|session|header|url|uri$", re.I)


def without_paths(text: str, evidence: str = "") -> str:
    """Cut each absolute path down to its file name, unless `evidence`, which is shown anyway, has it."""
    if "/" not in text and "\\" not in text:
        return text
    return _FOLDERS.sub(lambda found: found[0] if found[0] in evidence else "", text)


def scrubbed(message: str, evidence: str = "") -> str:
    """An error or a reason without its stack trace and paths."""
    return without_paths(_STACK.sub("", message) if "\n" in message else message, evidence).strip()


def is_private_name(name: str) -> bool:
    """Whether a setting of this name may hold a credential or an address."""
    return bool(_SECRET_NAME.search(name))
