"""Text to numbers: parsers, endpoints and statistics. It loads no model and reads no user's file."""

from pathlib import Path

__all__ = ["metric_path"]


def metric_path() -> str:
    """The folder to give `evaluate.load`. It works offline and from any working directory."""
    return str(Path(__file__).parent)
