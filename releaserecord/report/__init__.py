"""All wording. Each sentence is made once, here, for the terminal, Markdown and the documents.

`summary` says why the verdict is what it is. `plain_text` and `markdown` arrange that for a terminal or a pull request.
`documents` builds the record and the handoff out of `blocks`, which the templates only lay out.
"""
