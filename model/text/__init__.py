"""Everything between a user's text and the token ids that a network reads and writes."""
