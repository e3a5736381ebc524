"""A run or a comparison, written for a program or for someone outside the workbench."""
