"""Calls pyHanko's coroutines from ordinary code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_in_thread(job: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run` on a thread of its own, since it refuses a thread that has a running loop, as a notebook's does."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, job).result()
