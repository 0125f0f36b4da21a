issuers:
- 9da7b19e17bb7b3a.crt
- 76481691f9eb3092.crt
approvers:
  safety:
  - 144acdbda8f58af5.crt
  legal:
    signers:
    - 5a8b7e0ccba62fa2.crt
    systems:
    - made-up-router
    since: '2026-11-01'
  security:
    signers:
    - 102fc637f26b6e10.crt
    - 8fe84db21a69f08e.passkey
    systems:
    - made-up-assistant
    until: '2045-12-31'
timestamp_authorities:
- fc3b5b693be6ab19.crt
withdrawn: []
signing_page:
- https://sign.example.com
systems:
  made-up-router:
    review_every: 180 days
  made-up-assistant:
    accept_risk: 14 days
  made-up-triage:
    accept_risk: forbidden
standards:
  made-up-router:
    routing:
      gates:
      - metric: macro_f1
        at_least: 0.7
      - metric: recall
        at_least: 0.5
        class:
        - each
      dataset:
        split: held_out
      rows: {}
  made-up-assistant:
    ratings:
      gates:
      - measure: stars
        at_least: 3.5
      quality: stars
      measures:
        stars:
          range:
          - 1.0
          - 5.0
          over: answers
  made-up-triage:
    mail:
    - metric: recall
      at_least: 0.7
      class:
      - urgent
