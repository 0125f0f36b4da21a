"""The blocks that documents are made of, and how they are laid out as HTML and PDF."""
