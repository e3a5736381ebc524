"""Counting, alignment, causes, statistics and checks. Pure functions, with no I/O."""
