"""The demo's audits, each in a few sentences."""

from collections.abc import Iterator, Sequence

from ..analysis.score import Score
from ..document import Block, Document, Paragraph, Section, shown
from ..providers.sim.readers import READERS
from .score import score_view
from .verdict import edit_strength_note, headline


def _control(score: Score) -> Section:
    floor = score.audit.noise_floor.recommendation
    noise = (
        f"Advice changes in {shown(floor.observed, '.0%')} of pairs, and in {shown(floor.floor, '.0%')} when "
        f"the same image is sent again. The paper's change rate: "
        f"{shown(score.table2_row.recommendation_change_rate)}."
    )
    about = READERS[score.model_name.removeprefix("sim/")].about
    lines = [f"{score.model_name} ({about}).", headline(score.audit), noise]
    return Section("A simulated control", [*map(Paragraph, lines)])


def _real(score: Score) -> Section:
    questions = [f'It was asked: "{each.text}"' for each in score.study.outcomes] if score.study else []
    lead = " ".join([f"{score.model_name}, on {score.audit.n_sources} of the phantoms.", *questions])
    return Section("A real model", [Paragraph(lead), *score_view(score).blocks[:1]])


def _blocks(scores: Sequence[Score]) -> Iterator[Block]:
    count, strength = scores[0].audit.n_sources, edit_strength_note(scores[0].edit_strength)
    yield Paragraph(f"The images are {count} synthetic phantoms, not patients. {strength}")
    yield from ((_control if score.provenance.simulated else _real)(score) for score in scores)


def demo_view(scores: Sequence[Score]) -> Document:
    """The first is a control's."""
    return Document("Demo", list(_blocks(scores)))
