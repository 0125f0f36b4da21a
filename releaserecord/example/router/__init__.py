"""A made-up support router: a classifier with a threshold, a baseline and a review queue."""
