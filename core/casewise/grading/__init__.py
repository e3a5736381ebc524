"""Graders, assertions and the judge."""
