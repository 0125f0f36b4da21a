"""The system that runs today, from its own rows or from an earlier record."""
