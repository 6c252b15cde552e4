"""Scores for translations and word alignments."""
