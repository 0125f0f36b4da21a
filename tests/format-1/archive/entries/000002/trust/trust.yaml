issuers:
- c24fce7509b27f5c.crt
approvers:
  product:
  - 3f860ff5fc72f6f9.crt
  safety:
  - 19e76c505b67d418.crt
timestamp_authorities:
- b0e4fe7eeea6048c.crt
withdrawn: []
