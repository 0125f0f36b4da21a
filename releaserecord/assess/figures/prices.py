"""What one request costs, by the part that it falls in."""

from releaserecord.record.counted.evaluation import Costs
from releaserecord.record.counted.parts import COULD_BE, Part
from releaserecord.record.counted.terms import Terms

Prices = dict[Part, float]


def possible_mistakes(terms: Terms) -> list[Part]:
    """The ways in which an answer can be wrong."""
    if terms.positive_class is None:
        return [Part.OTHER_WRONG]
    if len(terms.classes) == 2:
        return [Part.FALSE_ALARM, Part.MISSED]
    return [Part.FALSE_ALARM, Part.MISSED, Part.OTHER_WRONG]


def declared_mistakes(terms: Terms, costs: Costs) -> Prices:
    """The declared cost of each mistake. A ranking is priced by its k places, so their mean is what a query costs."""
    return {
        Part.FALSE_ALARM: costs.false_positive or 0.0,
        Part.MISSED: costs.false_negative or 0.0,
        Part.OTHER_WRONG: (costs.wrong_answer or 0.0) * (terms.k or 1),
    }


def prices(terms: Terms, costs: Costs) -> Prices:
    """The price of every part. An answer with no label costs the most that it could."""
    price = dict.fromkeys(Part, 0.0)
    for part in (Part.ESCALATED_POSITIVE, Part.ESCALATED_NEGATIVE):
        price[part] = costs.escalation or 0.0
    declared = declared_mistakes(terms, costs)
    for part in possible_mistakes(terms):
        price[part] = declared[part]
    for part, options in COULD_BE.items():
        price[part] = max(price[option] for option in options)
    return price
