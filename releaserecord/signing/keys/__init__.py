"""Signing keys: `load` opens one from `files` or from a `token`, and `generate` makes a new one."""
