"""Names, which a translation must keep."""
