issuers:
- 385d623e2fbc816f.crt
approvers:
  product:
  - 8b37dd0070c71775.crt
  safety:
  - 4b1031c888af6e2e.crt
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
