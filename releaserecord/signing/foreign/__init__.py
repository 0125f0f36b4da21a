"""A copy of our PDF that someone signed in another program.

Such programs change things that our own sign-offs may not. What matters is that the copy starts with the issued bytes,
that the signature covers it, and that the pages and fields which the approver saw were ours.
"""

from releaserecord.signing.foreign.copy import LARGEST_ADDITION, ForeignSignature, signatures_in
from releaserecord.signing.foreign.ranges import is_signed_elsewhere, issued_part, own_part

__all__ = ["LARGEST_ADDITION", "ForeignSignature", "is_signed_elsewhere", "issued_part", "own_part", "signatures_in"]
