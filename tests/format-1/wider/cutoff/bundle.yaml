# All of this is made up.
format: 1
release: {system: made-up-cutoff, version: '1.0', purpose: A made-up sample of format 1. No real system was tested., owner: Made-up
    team}
evaluations:
  alarms:
    kind: classes
    dataset: {name: made-up-payments, split: held_out, sampling: random, eligibility: Every made-up request., labels: Made
        up by a random number generator.}
    abstention: {rule: When no score comes back.}
    classes: [fraud, fine]
    positive_class: fraud
    sent_to_people: [fraud]
    cutoff: {at_least: 0.5, chosen_on: made-up-development}
    development: {rows: development.csv}
    rows:
      path: rows.csv
      where: {model: v2}
      slices:
      - language
      - tier
      - [language, tier]
    costs: {unit: minutes, false_positive: 5, false_negative: 100, escalation: 6}
    gates:
    - {metric: recall, at_least: 70%}
    - {metric: coverage, at_least: 85%}
    - {metric: fn, at_most: 30}
    - {metric: cost_per_request, at_most: 5}
    - {metric: f1, at_least: 75%}
    - {metric: recall, at_least: 60%, each: language}
    - metric: precision
      at_least: 60%
      where: {language: de, tier: paid}
    - metric: recall
      at_least: 60%
      where: {language: fr}
queue:
  owner: Made-up desk
  wait_target: {within: 30 min, share: 90%}
  fallback: An email the next working day.
  timezone: Europe/Berlin
  load: {requests_per_hour: 20}
  capacity:
    shifts:
    - {days: mon-fri, from: '08:00', to: '18:00', reviewers: 3}
    - {days: mon-fri, from: '10:00', to: '14:00', reviewers: 1}
    measured_on: A made-up rota and log.
  log: {path: queue.csv, as_of: '2025-03-17 17:50'}
