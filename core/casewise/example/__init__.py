"""Simulated agents and their cases. Nothing here was measured on a real model."""
