"""The things that casewise talks about, as pydantic types."""
