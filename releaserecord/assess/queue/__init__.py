"""The review queue: what it is sent, whether it copes, and next week's work."""
