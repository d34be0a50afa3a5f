"""Probes: does a model look (`grounding`), invent (`hearsay`) or leave things out (`vocabulary`)?"""
