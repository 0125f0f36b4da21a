"""Bytes, keys and identities: how a document is signed, and whose signature counts."""

import logging
import warnings

# pyHanko logs each failed check with a traceback, and imports names that cryptography has deprecated.
for _name in ("pyhanko", "pyhanko_certvalidator", "fontTools"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
warnings.filterwarnings("ignore", module=r"pyhanko.*")
