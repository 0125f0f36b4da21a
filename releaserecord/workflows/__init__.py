"""The order of steps for each job, and every write."""
