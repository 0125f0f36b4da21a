"""A made-up help-centre assistant, with a judge, an audit, two checks and latency."""
