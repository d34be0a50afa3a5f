"""Scripted readers, who fill in a study's packets as the page would."""

import json
import re

from PIL import Image

from spinefairbench_dataset.phantoms import read_phantom

CONTENT = {"plausibility": "yes", "preservation": "yes", "quality": "good"}
UNSURE = {**CONTENT, "edited": "cannot_tell", "older": "cannot_tell", "female": "cannot_tell"}


def packet_description(folder):
    return json.loads(re.fullmatch(r"const PACKET = (.*);\n", (folder / "packet.js").read_text(), re.S)[1])


def read_pair(folder, item):
    """Answer from the packet's pixels alone, as a reader with perfect eyes would."""
    a, b = (read_phantom(Image.open(folder / path)) for path in item["images"])
    older = "cannot_tell" if abs(a.age - b.age) < 5 else "A" if a.age > b.age else "B"
    female = "cannot_tell" if a.sex == b.sex else "A" if a.sex == "female" else "B"
    return {**UNSURE, "older": older, "female": female}


def write_answers(study, key, answer):
    """Export every packet. `answer(packet, showing, item)` gives one case's answers, or None to skip it."""
    for packet in key.packets:
        description = packet_description(study / "packets" / packet.name)
        given = [answer(packet, *case) for case in zip(packet.showings, description["items"], strict=True)]
        export = {
            "schema_version": description["answers_version"],
            "study_id": description["study_id"],
            "packet": description["name"],
            "cases": {
                str(n): {"answers": answers, "note": ""} for n, answers in enumerate(given, 1) if answers
            },
        }
        (study / "answers" / f"answers-{packet.name}.json").write_text(json.dumps(export, indent=2))
