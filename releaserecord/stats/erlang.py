"""Erlang C: waits in a queue with random arrivals and constant staffing."""

import math


def chance_of_waiting(reviewers: int, load: float) -> float:
    """`load` is the offered work, in reviewers kept busy."""
    if load >= reviewers:
        return 1.0
    blocking = 1.0
    # The Erlang B recursion forgets where it started, so servers far below the load can be skipped.
    for servers in range(max(0, int(load - 40 * math.sqrt(load))) + 1, reviewers + 1):
        blocking = load * blocking / (servers + load * blocking)
        if blocking < 1e-300:
            return 0.0
    return reviewers * blocking / (reviewers - load * (1 - blocking))


def share_within(reviewers: int, load: float, handling: float, target: float) -> float:
    """The share of requests that wait `target` or less. `handling` is the mean, in the same unit."""
    if load == 0:
        return 1.0
    if load >= reviewers:
        return 0.0
    return 1 - chance_of_waiting(reviewers, load) * math.exp(-(reviewers - load) * target / handling)


def wait_quantile(reviewers: int, load: float, handling: float, share: float) -> float | None:
    """The wait that this share of requests do not exceed. None when waits keep growing."""
    if load >= reviewers:
        return None
    waiting = chance_of_waiting(reviewers, load)
    if waiting <= 1 - share:
        return 0.0
    return math.log(waiting / (1 - share)) * handling / (reviewers - load)


def reviewers_needed(load: float, handling: float, target: float, share: float) -> int:
    """The fewest with whom `share` of the requests, which must be under 1, wait `target` or less."""
    reviewers = math.ceil(load)
    while share_within(reviewers, load, handling, target) < share:
        reviewers += 1
    return reviewers
