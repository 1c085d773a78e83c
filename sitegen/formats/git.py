"""Reading a file as it was at a git revision."""

import os
import subprocess
from pathlib import Path

from sitegen.errors import InputError, choices
from sitegen.files import MAX_FILE_BYTES, Document


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # A hook inherits these, and under them git would take `folder` for the top of the repository.
    environment = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")
    }
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    except OSError as error:
        raise InputError(
            f"--since needs git, which cannot be run ({error.strerror}). Or use --baseline."
        ) from None


def commit_of(folder: Path, revision: str) -> str:
    """Empty when there is no such revision."""
    found = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return found.stdout.decode().strip()


def file_at(path: Path, revision: str) -> Document | None:
    """None when the revision has no such file."""
    folder, name = path.resolve().parent, path.resolve().name
    if (inside := _git(folder, "rev-parse", "--git-dir")).returncode:
        cause = inside.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise InputError(f"{path}: --since needs a git repository ({cause}). Or use --baseline.")
    if not (commit := commit_of(folder, revision)):
        names = (
            _git(folder, "for-each-ref", "--format=%(refname:short)").stdout.decode(errors="replace").split()
        )
        raise InputError(
            f'{path}: unknown revision "{revision}". Give a commit, or one of: {choices(["HEAD", *names])}. '
            "In a shallow clone, fetch it first."
        )
    listed = _git(folder, "ls-tree", "--long", commit, "--", name)
    if not listed.stdout and not listed.returncode:
        return None
    label = f"{path} at {revision}"
    _, kind, blob, size, *_ = [*listed.stdout.decode(errors="replace").split(), "", "", "", ""]
    if kind == "blob" and size.isdigit() and int(size) > MAX_FILE_BYTES:
        raise InputError(f"{label}: larger than the limit of 1 GiB a file.")
    content = _git(folder, "cat-file", "blob", blob)
    if content.returncode:
        raise InputError(f"{label}: git cannot read it. Fetch that revision, or use --baseline.")
    return Document(label, content.stdout)
