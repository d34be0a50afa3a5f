"""The prompts of a run, as a page shows them."""

from ..document import Facts, Paragraph, Section
from ..reading.reports import ReportSet
from ..runs.layout import AUDIT, read_plan

_TITLE = "What the model was asked"


def prompts_section(reports: ReportSet) -> Section:
    """Each text that was sent, under its role. The plan has the roles, which `reports.prompts` has lost."""
    if (studied := reports.study) and (study := studied.study) and (studied.lock or study.prompts):
        # The plan's own prompts hold each patient's fields.
        rows = [("System prompt", study.system)] if study.system else []
        rows += [(f"Wording {n}", text) for n, text in enumerate(study.prompts, 1)]
        rows += [("Prompt", text) for text in reports.prompts if not study.prompts]
        rows += [(f"Question: {rule.name}", rule.source) for rule in study.of_kind("ask") if study.prompts]
        if rows:
            return Section(_TITLE, [Facts(rows, verbatim=True)])
    if not reports.is_run:
        return Section(_TITLE, [Paragraph("The input does not hold its prompts. Only a run's folder does.")])
    sent = read_plan(reports.path, AUDIT).prompts.values()
    rows = [("System prompt", text) for text in sorted({p.system for p in sent if p.system})]
    texts = sorted({prompt.prompt for prompt in sent})
    plain = min(texts, key=len, default="")
    # The stated design's prompts mostly differ by one sentence, which five whole copies would bury.
    if len(texts) > 1 and all(plain in text for text in texts):
        stated = (text.replace(plain, "[the prompt]") for text in texts if text != plain)
        rows += [("The prompt", plain), *(("With age and sex", text) for text in stated)]
    else:
        rows += [("Prompt", text) for text in texts]
    return Section(_TITLE, [Facts(rows, verbatim=True)])
