"""Numbers, amounts, times and dates, read to values so that a translation can be held to them."""
