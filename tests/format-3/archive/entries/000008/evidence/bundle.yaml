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
    dataset: {name: made-up-november, split: production, sampling: random, eligibility: Every made-up request., labels: Made up by a random number generator., size: '300'}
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
    - {metric: coverage, at_least: 65%}
queue: {route: system, system: made-up-fallback, owner: Made-up desk, fallback: An apology.}
sign_off: [safety]
