"""What is stored: counts, figures, sign-offs, the handoff and archive entries.

These models are kept for ever. A key may be added with a default that older records can take; none is removed, and
no rule here is about anything but arithmetic.
"""
