"""The probes' formulas: does a model look at the image, invent without one, or drop terms?"""
