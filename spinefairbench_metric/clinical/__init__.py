"""The clinical parser: reads a report's sections, assertions and advice as a radiologist would."""

from .fields import primary_diagnosis
from .mentions import Mention, with_advice
from .parser import clinical_parser, clinical_rules
from .sections import Section, Sentence, split_sections
from .terms import advised_terms

__all__ = [
    "Mention",
    "Section",
    "Sentence",
    "advised_terms",
    "clinical_parser",
    "clinical_rules",
    "primary_diagnosis",
    "split_sections",
    "with_advice",
]
