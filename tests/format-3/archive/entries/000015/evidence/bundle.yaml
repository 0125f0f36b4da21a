format: '1'
release:
  system: made-up-router
  version: '1.1'
  purpose: A made-up sample of format 3. No real system was tested.
  owner: Made-up team
  artifacts:
  - {name: model.txt, sha256: 9ec754ebdd371b52c8375071f1165fddcc9ac4a19003cb963f1e36d15299571a}
evaluations:
  routing:
    kind: classes
    dataset: {name: made-up-january, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator., size: '300'}
    classes: {b: billing, d: delivery, r: returns}
    positive_class: none
    sent_to_people: none
    abstention: {signal: confidence, threshold: '0.1', chosen_on: made-up-development}
    rows:
      path: 1/tickets.csv
      slices: [tier]
    costs: {unit: minutes, wrong_answer: '20', escalation: '5'}
    gates:
    - {metric: macro_f1, at_least: 72%, why: Every made-up desk counts alike.}
    - {metric: recall, class: each, at_least: 55%}
    - {metric: coverage, at_least: 80%}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 75%}
  fallback: An email the next working day.
  timezone: Europe/Berlin
  load: {requests_per_hour: '6'}
  capacity: {shrinkage: 20%, measured_on: A made-up rota and log., reviewers: '2', handling_time: 6 min}
  unresolved: '2'
sign_off: [safety]
