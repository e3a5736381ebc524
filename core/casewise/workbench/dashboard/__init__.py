"""What a lead reads: trends, what waits, and the health of the loop from correction to fix."""
