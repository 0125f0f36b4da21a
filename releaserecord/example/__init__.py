"""The shipped example. Everything in it is made up."""
