"""The content of everything that is signed: records, handoffs, sign-offs and archive entries."""
