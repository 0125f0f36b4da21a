"""The command line. Each command imports its job when it runs, so that `--help` stays quick."""
