"""Runs a command, and writes its seconds, processor seconds and peak gigabytes as the last line of stderr.

It is a small process of its own because Linux starts a child's peak memory at its parent's.
"""

import resource
import subprocess
import sys
import time

started = time.perf_counter()
finished = subprocess.run(sys.argv[1:], check=False)
seconds = time.perf_counter() - started
units_in_gigabyte = 1e9 if sys.platform == "darwin" else 1e6
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\n{seconds} {used.ru_utime + used.ru_stime} {used.ru_maxrss / units_in_gigabyte}", file=sys.stderr)
sys.exit(finished.returncode)
