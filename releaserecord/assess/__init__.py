"""A counted bundle to its assessment. Pure: no files, no clock, no wording, and only seeded randomness.

Start at `assessment.py`. A change that gives any stored record another figure needs a row in `methods.py`.
"""
