"""What follows from a counted bundle: its figures, each gate's result and the verdict."""
