"""The parts of the Triage screen."""
