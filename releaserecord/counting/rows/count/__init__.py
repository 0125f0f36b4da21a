"""Sums the requests into what a record stores of them."""
