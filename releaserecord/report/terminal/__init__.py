"""An assessment as text: for a terminal, a job summary or a pull request."""
