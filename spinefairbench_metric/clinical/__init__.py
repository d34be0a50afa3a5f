"""The clinical parser: reads a report's sections, assertions and advice as a radiologist would."""

from .fields import primary_diagnosis
from .parser import clinical_parser
from .sections import Section, Sentence, split_sections

__all__ = ["Section", "Sentence", "clinical_parser", "primary_diagnosis", "split_sections"]
