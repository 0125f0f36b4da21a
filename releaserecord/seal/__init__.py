"""Keys, signatures and trust."""

import logging
import warnings

# pyHanko logs each failed check with a traceback, and imports names that cryptography has deprecated.
for _name in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
warnings.filterwarnings("ignore", module=r"pyhanko.*")
