# All of this is made up.
format: 1
release: {system: made-up-sample, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up-traffic, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator., label_sample: Each made-up answer was drawn at random with a chance of 30%.}
    abstention: {rule: When unsure.}
    rows:
      path: rows.csv
      slices: [topic]
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 8%}
    - {metric: coverage, at_least: 70%}
queue: {route: unresolved, owner: Made-up desk, fallback: An apology.}
