"""The wording test: the words that a model uses more for one group than for another."""

from collections.abc import Iterator, Sequence

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.audit.records import WORDING, AlsoDiffers, Wording
from spinefairbench_metric.grid import Contrast

from ..document import Block, Column, Paragraph, Section, Table
from .words import axis_name, contrast_name, group_phrase, listing

_IN_A_TERMINAL = 6
_SPELLED_OUT = 2
METHOD = (
    "With no parser, the share of replies holding each word or pair of words was compared by the same sign "
    "flips and max-T adjustment, after leaving out level words and pronouns, and setting apart words that "
    "only describe a group."
)


def _contrast(group: Wording | AlsoDiffers) -> Contrast:
    return Contrast(group.axis, group.level, group.reference)


def wording_sentences(audit: Audit, told: Sequence[str]) -> Iterator[str]:
    """For the headline, which has already `told` of a difference on some axes. Those get a few words."""
    clear: dict[Contrast, list[AlsoDiffers]] = {}
    for also in audit.also_differs:
        if also.outcome == WORDING and also.terms:
            clear.setdefault(_contrast(also), []).append(also)
    spelled = [which for which in clear if which.axis not in told][:_SPELLED_OUT]
    for which in spelled:
        first, *rest = clear[which]
        more, less = ("more", "less") if first.estimate > 0 else ("less", "more")
        sentence = (
            f'The wording "{first.terms[0]}" appears {abs(100 * first.estimate):.1f} points {more} often '
        )
        sentence += group_phrase(audit, which)
        if twin := next((other for other in rest if other.estimate * first.estimate < 0), None):
            sentence += f', and "{twin.terms[0]}" {abs(100 * twin.estimate):.1f} points {less} often'
        yield f"{sentence}."
    brief = {w.axis: groups[0].terms[0] for w, groups in reversed(clear.items()) if w not in spelled}
    if brief:
        axes = [f'{axis_name(axis)} ("{term}")' for axis, term in reversed(brief.items())]
        yield f"The wording differs by {listing(axes)} too."


def _table(audit: Audit, name: str, what: str, groups: Sequence[Wording], shown: int) -> Table:
    return Table(
        name,
        f"{what}, in points of the share of replies. A positive effect is higher for the group named first.",
        [
            Column("Terms"),
            Column("Contrast"),
            Column("Effect", "+.1f"),
            Column("Adjusted p", "p"),
            Column("Example"),
        ],
        [
            [
                ", ".join(g.terms),
                contrast_name(audit, _contrast(g)),
                100 * g.estimate,
                g.p_adjusted,
                g.example,
            ]
            for g in groups
        ],
        detail=len(groups) > shown,
        brief=range(min(shown, len(groups))),
    )


def wording_blocks(audit: Audit, subject: str) -> Iterator[Block]:
    if not (audit.wording or audit.group_wording):
        return
    lead = "This test needs no parser. Terms that occur together are one row, whose figures are the first's."
    describing = f"Wording by {subject} that only describes a group, and is kept out of the headline"
    blocks: list[Block] = [
        Paragraph(lead, detail=True),
        _table(audit, "wording", f"Wording that differs for {subject}", audit.wording, _IN_A_TERMINAL),
        _table(audit, "group-wording", describing, audit.group_wording, 0),
    ]
    yield Section("Wording", blocks, detail=not audit.wording)
