"""The sentences that the terminal, Markdown and the documents share."""
