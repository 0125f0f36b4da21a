"""The figures of one evaluation."""
