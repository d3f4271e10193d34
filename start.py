"""Set the course up in .venv and open it.

python start.py            open JupyterLab at the first lesson
python start.py test       run the tests (further arguments go to pytest)
python start.py --help     list the other commands
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = VENV / "installed-requirements"


def run_step(command: "list[str]", advice: str) -> None:
    if subprocess.call(command, cwd=ROOT) != 0:
        sys.exit("\nSet-up stopped at the error above. " + advice)


def set_up() -> None:
    # The path counts too: a moved folder leaves .venv pointing at the old place.
    wanted = hashlib.sha256((ROOT / "requirements.txt").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_text() == wanted:
        return
    print("Installing the course into .venv. This takes a few minutes, once.", flush=True)
    run_step(
        [sys.executable, "-m", "venv", str(VENV), *([] if PYTHON.exists() else ["--clear"])],
        "On Debian or Ubuntu, install the python3-venv package and run this again.",
    )
    run_step(
        [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-deps", "-r", "requirements.txt"],
        "Check the network and that 2 GB of disk are free, then run this again.",
    )
    link_by_relative_path()
    INSTALLED.write_text(wanted)


def link_by_relative_path() -> None:
    """Python 3.11 reads a .pth file in the locale's encoding, so on Windows a path such as 课程 would stop it."""
    for pattern in ("Lib/site-packages", "lib/python*/site-packages"):
        for link in VENV.glob(pattern + "/*llm_course*.pth"):
            link.write_text(os.path.relpath(ROOT, link.parent))


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file must start on any Python 3)
        sys.exit("The course needs Python 3.11 or later. Install it from python.org and run this again.")
    set_up()
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--nbval", *arguments[1:]]
    else:
        if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
            arguments = ["start", *arguments]
        command = [str(PYTHON), "-P", "-m", "helpers.cli", *arguments]  # -P: no file in this folder shadows a module
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the child's to handle
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
