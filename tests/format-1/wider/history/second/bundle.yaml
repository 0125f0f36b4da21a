# All of this is made up.
format: 1
release: {system: made-up-history, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up-attempts, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {signal: confidence, threshold: 0.5, chosen_on: made-up-development}
    rows: {path: rows.csv}
    no_slices: The made-up requests are all alike.
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 8%}
    - {metric: coverage, at_least: 70%}
queue: {route: unresolved, owner: Made-up desk, fallback: An apology.}
sign_off: [product, safety]
