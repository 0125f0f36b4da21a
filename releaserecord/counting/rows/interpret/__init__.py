"""Reads what the cells mean: each request's outcome, checks and slices."""
