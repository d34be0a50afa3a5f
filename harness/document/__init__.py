"""Paragraphs, tables, figures and hints, and their rendering as text, HTML, CSV and LaTeX."""
