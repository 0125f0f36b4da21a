"""From a file or a mapping to those keys: the tree of text, and the types of its single values."""
