"""What a person types: how a bundle is read, and the rules that a new release must meet."""

DEFAULT_BUNDLE = "bundle.yaml"
"""What `init` writes and the other commands read, unless they are given another name."""
DEFAULT_RECORD = "record"
"""The folder that `build` writes it into."""
