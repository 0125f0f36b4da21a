# All of this is made up.
format: 1
release: {system: made-up-ranking, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  search:
    kind: ranking
    dataset: {name: made-up-queries, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {rule: When nothing is found.}
    k: 3
    rows: {path: hits.csv}
    no_slices: The made-up requests are all alike.
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: precision_at_k, at_least: 35%}
    - {metric: coverage, at_least: 70%}
queue: {route: unresolved, owner: Made-up desk, fallback: An apology.}
