"""The runs of other tools, one module a format."""
