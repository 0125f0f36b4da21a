format: '1'
release:
  system: made-up-router
  version: '1.0'
  purpose: A made-up sample of format 3. No real system was tested.
  owner: Made-up team
  artifacts:
  - {name: model.txt, sha256: 91e790c7de64995ec2b9814babfbf8e6098af1e38ffc9e8a09fab0e7305a02e8}
evaluations:
  routing:
    kind: classes
    dataset: {name: made-up-october, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator., size: '300'}
    classes: {b: billing, d: delivery, r: returns}
    positive_class: none
    sent_to_people: none
    abstention: {signal: confidence, threshold: '0.2', chosen_on: made-up-development}
    rows:
      path: 1/tickets.csv
      slices: [tier]
    costs: {unit: minutes, wrong_answer: '20', escalation: '5'}
    gates:
    - {metric: macro_f1, at_least: 72%, why: Every made-up desk counts alike.}
    - {metric: recall, class: each, at_least: 60%}
    - {metric: coverage, at_least: 70%}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 80%}
  fallback: An email the next working day.
  timezone: Europe/Berlin
  load: {requests_per_hour: '6'}
  capacity:
    shifts:
    - {days: mon-sun, from: '06:00', to: '22:00', reviewers: '1'}
    - {days: mon-sun, from: '22:00', to: '06:00', reviewers: '1'}
    shrinkage: 20%
    measured_on: A made-up rota and log.
  log:
    path: 2/queue.csv
    as_of: 2026-10-31 18:00
    where: {desk: support}
    out_of_scope: Another made-up desk takes those.
    values:
      empty: ['?']
    decimal: point
    date_format: '%Y-%m-%d %H:%M'
    columns: {id: id}
sign_off: [safety]
