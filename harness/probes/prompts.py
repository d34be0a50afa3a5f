"""The probes' prompts, from their data file."""

import json
from pathlib import Path
from typing import Any

PROMPTS: dict[str, Any] = json.loads((Path(__file__).parent / "data" / "prompts.json").read_text("utf-8"))
