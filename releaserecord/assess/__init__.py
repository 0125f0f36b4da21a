"""A counted bundle to its assessment. Pure: no files, no clock, and only seeded randomness."""
