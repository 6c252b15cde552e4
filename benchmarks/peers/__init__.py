"""One driver for each peer, run by that peer's own Python as `DRIVER FOLDER TASK`; it prints tokens a second."""
