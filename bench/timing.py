"""Times whole processes, and prints results against their targets."""

import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from data import WORK


@dataclass
class Timing:
    seconds: float
    processor_seconds: float
    """Summed over the cores. Other work on the machine changes this less than it does `seconds`."""
    gigabytes: float
    printed: bytes


def once(words):
    """Raises RuntimeError, with the command's messages, unless it reaches a verdict."""
    measured = [sys.executable, Path(__file__).resolve().with_name("measure.py"), *words]
    finished = subprocess.run(measured, cwd=WORK, capture_output=True, check=False)
    if finished.returncode not in (0, 4):
        raise RuntimeError(f"{words} failed: {(finished.stderr + finished.stdout).decode()[:2000]}")
    seconds, processor_seconds, gigabytes = map(float, finished.stderr.splitlines()[-1].split())
    return Timing(seconds, processor_seconds, gigabytes, finished.stdout)


def side_by_side(commands, repeats, before=lambda: None):
    """The commands take turns, so that a slow minute on the machine falls on them all. Gives each one's median."""
    runs = {name: [] for name in commands}
    for _ in range(repeats):
        for name, words in commands.items():
            before()
            runs[name].append(once(words))
    found = {}
    for name, timings in runs.items():
        seconds = statistics.median(timing.seconds for timing in timings)
        processor_seconds = statistics.median(timing.processor_seconds for timing in timings)
        gigabytes = max(timing.gigabytes for timing in timings)
        found[name] = Timing(seconds, processor_seconds, gigabytes, timings[0].printed)
        print(f"{name:<34}{seconds:7.2f} s{processor_seconds:7.2f} s of CPU{gigabytes:7.2f} GB", flush=True)
    return found


def at_most(name, value, most):
    _judge(name, value, f"at most {most}", value <= most)


def at_least(name, value, least):
    _judge(name, value, f"at least {least}", value >= least)


def ratio(found, first, second):
    """The name and value of one command's time over another's."""
    return f"{first} / {second}", found[first].seconds / found[second].seconds


def _judge(name, value, target, is_met):
    print(f"  {name:<56}{value:8.2f}   {target:<14}{'met' if is_met else 'NOT MET'}", flush=True)
