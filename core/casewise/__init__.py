"""casewise tells a team whether a change to its AI agent should be kept."""
