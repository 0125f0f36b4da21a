# Whose signatures count in the made-up example. The demo makes these keys.
issuers: [keys/ci.crt]
approvers:
  product: [keys/product.crt]
  safety: [keys/safety.crt]
# The least that a record must gate on. Compliance sets these, and not the team that releases.
standards:
  support-router:
    routing:
      - {metric: silent_miss_rate, class: ask_human, at_most: 10%}
      - {metric: selective_risk, at_most: 4%}
      - {metric: coverage, at_least: 80%}
