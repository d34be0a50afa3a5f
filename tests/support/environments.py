"""Virtual environments for packages whose requirements conflict with ours."""

import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock


def python_with(name, *steps):
    """The interpreter of an environment, made on first use by one `pip install` for each step."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spinefairbench-tests"
    python, installed = cache / name / "bin" / "python", cache / name / "installed"
    with FileLock(cache / f"{name}.lock"):
        if not installed.exists() or installed.read_text() != repr(steps):
            print(f"Installing {name} in {cache / name}, once.", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", "--clear", cache / name], check=True)
            for packages in steps:
                subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
            installed.write_text(repr(steps))
    return python
