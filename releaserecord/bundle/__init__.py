"""What a person types: how a bundle is read, and the rules that a new release must meet."""
