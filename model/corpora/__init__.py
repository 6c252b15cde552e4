"""Parallel text, read from the files that people have."""
