issuers:
- 4b262e87046c2276.crt
approvers:
  product:
  - 8ffb8d3b6b29eaad.crt
  safety:
  - 8c39e7118bfe3fc8.crt
timestamp_authorities: []
withdrawn: []
standards:
  made-up-agent:
    answers:
    - metric: selective_risk
      at_most: 0.2
    - check: cites_source
      at_least: 0.85
  made-up-classifier:
    alarms:
    - metric: recall
      at_least: 0.6
      class:
      - fraud
