"""Looks at a file that no bundle describes yet, and proposes how to read it.

Only a column's name or a known format settles a role. Values rule a column out, or rank the candidates for a question.
"""

from releaserecord.counting.propose.names import QUALITY
from releaserecord.counting.propose.proposal import Proposal, propose
from releaserecord.counting.propose.roles import Settled

__all__ = ["QUALITY", "Proposal", "Settled", "propose"]
