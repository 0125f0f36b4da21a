"""What earlier entries say about a new record of the same system."""
