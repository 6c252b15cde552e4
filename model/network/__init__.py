"""The encoder-decoder, written to be read beside Bahdanau, Cho and Bengio (2015)."""
