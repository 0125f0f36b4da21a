# Made-up samples of format 1. Their private keys were not kept.
issuers: [keys/ci.crt]
approvers:
  product: [keys/product.crt]
  safety: [keys/safety.crt]
