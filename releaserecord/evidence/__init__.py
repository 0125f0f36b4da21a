"""Rows and logs to counts. Users' names, words and paths reach DuckDB as parameters only, never as SQL text."""
