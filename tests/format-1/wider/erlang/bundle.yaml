# All of this is made up.
format: 1
release:
  system: made-up-erlang
  version: '1.0'
  purpose: A made-up sample of format 1. No real system was tested.
  owner: Made-up team
  artifacts:
  - {path: model.txt}
evaluations:
  answers:
    kind: answers
    dataset: {name: made-up-questions, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {signal: confidence, threshold: 0.8, chosen_on: made-up-development}
    counts:
      coverage: {eligible: 2000, answered: 1500}
      label_completion: {labelled: 1490, unlabelled: 10}
      wrong: 21
    slices:
      topic:
        orders:
          coverage: {eligible: 1200, answered: 1000}
          label_completion: {labelled: 994, unlabelled: 6}
          wrong: 9
        disputes:
          coverage: {eligible: 800, answered: 500}
          label_completion: {labelled: 496, unlabelled: 4}
          wrong: 12
    risk_coverage:
    - {name: careful, threshold: 0.8, answered: 1500, wrong: 21, unlabelled: 10}
    - {threshold: 0.6, answered: 1720, wrong: 55, unlabelled: 16}
    - {name: eager, threshold: 0.4, answered: 1900, wrong: 110, unlabelled: 25}
    costs: {unit: minutes, wrong_answer: 60, escalation: 5}
    gates:
    - {metric: selective_risk, at_most: 3%, why: A made-up limit.}
    - {metric: coverage, at_least: 70%}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 90%}
  unresolved: 7
  fallback: An email the next working day.
  load: {requests_per_hour: 120}
  capacity: {reviewers: 5, handling_time: 5 min, measured_on: Made up.}
sign_off: [product, safety]
