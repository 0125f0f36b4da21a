# All of this is made up.
issuers:
- keys/ci.crt
- {certificate: keys/stolen-ci.crt, until: '2026-12-21'}
approvers:
  safety:
  - keys/safety.crt
  - {certificate: keys/safety.passkey, until: '2026-12-20'}
  legal:
    signers: [keys/legal.crt]
    systems: [made-up-router]
    since: '2026-11-01'
  security:
    signers: [keys/security.crt, keys/security.passkey]
    systems: [made-up-assistant]
    until: '2045-12-31'
signing_page: ['https://sign.example.com', 'http://localhost:42763']
timestamp_authorities: [keys/time.crt]
systems:
  made-up-router: {review_every: 180 days}
  made-up-assistant: {accept_risk: 14 days}
  made-up-triage: {accept_risk: forbidden}
standards:
  made-up-router:
    routing:
      gates:
      - {metric: macro_f1, at_least: 70%}
      - {metric: recall, class: each, at_least: 50%}
      dataset: {split: held_out}
      rows: {}
  made-up-assistant:
    ratings:
      gates:
      - {measure: stars, at_least: 3.5}
      quality: stars
      measures:
        stars:
          range: [1, 5]
  made-up-triage:
    mail:
    - {metric: recall, class: urgent, at_least: 70%}
archive: {path: archive, head: ab3ffb217c7b1bd45bdbce564bfdd3b053e6374b2e47eab9de0eecb74ba2e193}
withdrawn: [ad2e18268275f55b274a55e0977bb20b52394956bff077e5cffb7447ce0f6bf4]
