"""The shipped examples. Everything in them is made up."""
