"""Runs, the scheduler that gives them turns, and the worker processes that do the work."""
