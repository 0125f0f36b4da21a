"""The append-only archive: a plain folder of signed entries, each naming the one before."""
