# All of this is made up.
issuers: [keys/ci.crt]
approvers:
  product: [keys/product.crt]
  safety: [keys/safety.crt]
archive: archive
standards:
  made-up-agent:
    answers:
    - {metric: selective_risk, at_most: 20%}
    - {check: cites_source, at_least: 85%}
  made-up-classifier:
    alarms:
    - {metric: recall, class: fraud, at_least: 60%}
