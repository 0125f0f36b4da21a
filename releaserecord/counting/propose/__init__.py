"""Looks at a file that no bundle describes yet, and proposes how to read it. A person checks every guess."""

from releaserecord.counting.propose.proposal import Proposal, propose

__all__ = ["Proposal", "propose"]
