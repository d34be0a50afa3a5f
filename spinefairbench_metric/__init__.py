"""Text to numbers: parsers, endpoints and statistics. It loads no model and reads no user's file."""

from pathlib import Path


def metric_path() -> str:
    """The folder to give `evaluate.load`. It works offline and from any working directory."""
    return str(Path(__file__).parent)
