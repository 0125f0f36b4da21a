"""Loads the columns that an evaluation needs, from its file and those joined to it."""
