issuers:
- 0d6c4eee4931f09a.crt
approvers:
  product:
  - 5e4f14dbed1279d8.crt
  safety:
  - 7280567f832c2aff.crt
timestamp_authorities: []
withdrawn: []
