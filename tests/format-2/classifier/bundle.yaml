# All of this is made up.
format: 1
release:
  system: made-up-classifier
  version: '1.1'
  purpose: A made-up sample of format 2. No real system was tested.
  owner: Made-up team
  artifacts:
  - {path: model.txt}
evaluations:
  alarms:
    kind: classes
    dataset: {name: made-up-payments, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    classes: [fraud, fine]
    positive_class: fraud
    sent_to_people: [fraud]
    abstention: {signal: confidence, threshold: 0.5, chosen_on: made-up-development}
    rows:
      path: rows.csv
      slices: [tier]
    costs: {unit: minutes, false_positive: 5, false_negative: 100, escalation: 6}
    gates:
    - {metric: recall, class: fraud, at_least: 65%}
    - {metric: coverage, at_least: 85%}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 90%}
  fallback: An email the next working day.
  load: {requests_per_hour: 4}
  capacity:
    shifts:
    - {days: mon-sun, from: '06:00', to: '22:00', reviewers: 2}
    - {days: mon-sun, from: '22:00', to: '06:00', reviewers: 1}
    shrinkage: 20%
    measured_on: A made-up rota and log.
  log: {path: queue.csv, as_of: '2026-12-31 21:34'}
  timezone: UTC
sign_off: [product, safety]
