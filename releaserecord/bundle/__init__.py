"""The bundle: its models, how it is loaded, and the checks that its evidence must pass."""
