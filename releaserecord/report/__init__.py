"""All wording. Each sentence is made once, here, for the terminal, Markdown and the documents.

`summary` gathers the plain words of page 1. `plain_text` and `markdown` arrange them for a terminal or a pull request.
`documents` builds the record and the handoff out of `blocks`, which the templates only lay out.
"""
