# All of this is made up.
format: 1
release: {system: made-up-assistant, version: 1, purpose: A made-up test., owner: Made-up team}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up, split: held_out, sampling: random, eligibility: Every row., labels: Made up., judge: made-up-judge}
    abstention: {rule: The model declines.}
    rows: {path: rows.csv, join: audit.csv, slices: [language, tier]}
    costs: {unit: minutes, wrong_answer: 5, escalation: 1}
    gates:
      - {metric: selective_risk, at_most: 30%}
      - {metric: coverage, at_least: 50%}
queue: {route: unresolved, owner: Made-up desk, fallback: An apology.}
