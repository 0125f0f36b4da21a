"""The signed entries: how they are linked, whose word they rest on, and what they prove of time."""
