"""The HTTP API, thin over the workbench."""
