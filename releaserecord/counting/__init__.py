"""Turns the files that a bundle names into counts: `readers` loads their rows into the `engine`, which counts them."""
