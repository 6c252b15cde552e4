"""The second stage of `en-fr` and its twin: the study networks, continued on wider English."""
