"""Is a document authentic, do its figures follow from its counts, and is its release cleared?

Nothing here knows the rules for typed input, so no later rule can reach an old record. Start at `documents`.
"""
