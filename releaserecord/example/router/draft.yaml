# Made up, and incomplete on purpose: what a dashboard would say.
format: 1
release:
  system: support-router
  version: 2.4.0
  purpose: A made-up example. Sends each support ticket to search, billing, account tools or a person.
  owner: ML platform team
evaluations:
  routing:
    kind: answers
    dataset:
      name: tickets-q4
      split: held_out
      sampling: random
      eligibility: Every ticket in a supported language.
      labels: Made up by a seeded generator.
    abstention: {rule: Abstains when it is unsure.}
    counts:
      coverage: 85%
      label_completion: {labelled: 3300, unlabelled: 0}
      wrong: 60
    no_slices: Nobody asked for any.
    costs: {unit: minutes, wrong_answer: 30, escalation: 6}
    gates:
      - {metric: accuracy, at_least: 95%}
queue:
  route: unresolved
  owner: TBD
  fallback: The ticket waits.
