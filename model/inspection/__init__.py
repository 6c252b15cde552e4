"""Reading, changing and explaining the numbers behind a translation."""
