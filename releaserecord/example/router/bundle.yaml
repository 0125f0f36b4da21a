# A made-up example: the system, the rows and the queue log all come from a seeded generator.
format: 1
release:
  system: support-router
  version: 2.4.0
  purpose: A made-up example. Sends each support ticket to search, billing, account tools or a person.
  owner: ML platform team
  artifacts: [{path: router.model}]
  limitations: [Tickets with attachments were not evaluated.]
  rollback: Set the router flag back to 2.3.0, which stays deployed for 30 days.
  retain_until: 2036-12-31
evaluations:
  routing:
    kind: classes
    classes: [search, billing, account, ask_human]
    positive_class: ask_human
    sent_to_people: [ask_human]
    dataset:
      name: tickets-q4
      split: held_out
      sampling: random
      eligibility: Every ticket in a supported language.
      labels: Made up by a seeded generator.
    abstention: {signal: router confidence, threshold: 0.7, chosen_on: tickets-q3}
    development: {rows: development.csv}
    baseline:
      name: support-router 2.3.0
      rows: tickets-2.3.csv
      abstention: {signal: router confidence, threshold: 0.7, chosen_on: tickets-q2}
    rows:
      path: tickets.csv
      columns: {id: ticket, label: gold, prediction: routed_to, score: confidence}
      values: {errored: [TIMEOUT]}
      slices: [language, tier, channel]
    costs: {unit: minutes, false_positive: 6, false_negative: 240, wrong_answer: 30, escalation: 6}
    gates:
      - {metric: silent_miss_rate, at_most: 10%, why: A customer who needs a person and never gets one often leaves.}
      - {metric: selective_risk, at_most: 4%, why: Support can absorb one misrouted ticket in 25.}
      - {metric: coverage, at_least: 80%, why: "Below this, the router saves too little work to be worth running."}
queue:
  owner: Support operations
  wait_target: {within: 15 min, share: 90%}
  fallback: The customer gets a ticket number, and an answer by email the next working day.
  timezone: UTC
  load: {requests_per_hour: 45}
  capacity:
    shifts:
      - {days: mon-sun, from: "06:00", to: "22:00", reviewers: 2}
      - {days: mon-sun, from: "22:00", to: "06:00", reviewers: 2}
      - {days: mon-fri, from: "08:00", to: "18:00", reviewers: 3}
    measured_on: A made-up rota and log.
  log: {path: queue.csv, as_of: 2026-11-30 09:30}
sign_off: [product, safety]
