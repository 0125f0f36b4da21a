# Whose signatures count in the made-up example. The demo makes these keys.
issuers: [keys/ci.crt]
approvers:
  product: [keys/product.crt]
  safety: [keys/safety.crt]
