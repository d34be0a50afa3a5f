"""The authors' word lists and cues. They define the published figures: never correct them."""

import hashlib
import json
from pathlib import Path
from typing import Any

_CONTENT = (Path(__file__).parents[1] / "data" / "frozen.json").read_text(encoding="utf-8")

RULES: dict[str, Any] = json.loads(_CONTENT)
SHA256 = hashlib.sha256(_CONTENT.encode()).hexdigest()
