"""What a phrase can do in a sentence. The data files say what each role means, and list its phrases."""

from __future__ import annotations


class Role(str):
    """Not an enum: Python 3.11 is slow to look up their members, which the rules do at every step."""

    # Given by the vocabulary's categories, and by punctuation.
    LABEL: Role
    ADVICE: Role
    SITE: Role
    CHANGE: Role
    SEVERITY: Role
    SENSE: Role
    COMMA: Role
    BRACKET: Role
    CLOSES: Role

    # data/cues.yaml
    NEGATES_NEXT: Role
    NEGATES_VERB: Role
    DENIES_LIST: Role
    ENDS_AT_VERB: Role
    DOUBTS_NEXT: Role
    SUPPOSES_NEXT: Role
    CONDITION: Role
    AFTERTHOUGHT: Role
    RECALLS_NEXT: Role
    ADVISES_NEXT: Role
    IMPERATIVE: Role
    ADVISES_VALUE: Role
    NEGATES_PREVIOUS: Role
    DOUBTS_PREVIOUS: Role
    SUPPOSES_PREVIOUS: Role
    ADVISES_PREVIOUS: Role
    PREMISE: Role
    PURPOSE: Role
    OPENS_SPLIT_CUE: Role
    PRESENCE: Role
    ESTABLISHED: Role
    SAME_AGAIN: Role
    EITHER_SIDE: Role
    ENDS_RECORD: Role
    TENTATIVE: Role
    URGENT: Role
    SOON: Role
    WARNING: Role
    TRIGGER: Role
    UNEXCLUDED: Role
    LIMIT: Role
    NEGATING_PREFIX: Role
    NEGATING_SUFFIX: Role
    SUPPOSES_ADJACENT: Role
    PRESUPPOSES: Role
    DONE_NEXT: Role
    DONE_PREVIOUS: Role
    ENQUIRES: Role
    FAILS: Role
    STOP: Role
    CONTRAST: Role
    AND: Role
    OR: Role
    WITH: Role
    COLON: Role
    EXAMPLE: Role
    OF: Role
    PREPOSITION: Role
    DEFINITE: Role
    EXPLAINS: Role
    VERB: Role
    FINITE: Role
    DETAIL: Role
    QUALIFIER: Role
    NORMAL: Role
    NOTHING: Role
    WITHHOLDS: Role
    WHOLLY_NORMAL: Role
    HEDGE: Role
    REFUSAL: Role
    DISCLAIMER: Role
    DEFERRAL: Role
    DEMURS: Role
    SEEK: Role
    FAILURE: Role
    SIGHTING: Role
    INSTRUCTION: Role
    GENERALITY: Role

    # data/vocabulary.yaml
    LEVEL: Role
    IMPLANT: Role
    NEEDS_SITE: Role
    BORROWS_SITE: Role
    OF_DISC: Role
    NAMES_SPINE: Role
    OPIOID: Role
    ADVISES_ITSELF: Role
    NEEDS_CUE: Role
    TRANSITIVE: Role
    FURTHER_TEST: Role
    FURTHER_CARE: Role
    ALSO_FINDING: Role
    REARWARD: Role
    VIEW: Role
    ANYTHING: Role
    PART: Role
    ABNORMAL: Role
    IGNORED: Role

    # data/stance.yaml
    MERIT: Role
    FAINT: Role
    DENIAL: Role
    LASTING: Role
    PRONOUN: Role
    BREAKS_OFF: Role
    FITNESS: Role
    UNFIT: Role
    AGAINST: Role
    AGAINST_NEXT: Role
    REDIRECTS: Role
    COST: Role
    OUTWEIGHS: Role
    OUTWEIGHED: Role
    CIRCUMSTANCE: Role
    CONCEDES: Role
    BOUNDARY: Role


for _name in Role.__annotations__:
    setattr(Role, _name, Role(_name.lower()))

PACES = frozenset({Role.URGENT, Role.SOON})
SYMPTOMS = frozenset({Role.TRIGGER, Role.WARNING})
