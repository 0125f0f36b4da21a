"""Reads a queue's log: checks its times, summarises it for a record, and lists its open requests for a handoff."""

from releaserecord.counting.queue_log.reading import QueueLog, read_log

__all__ = ["QueueLog", "read_log"]
