"""The encoder-decoder in ordinary torch, written to be read beside Bahdanau, Cho and Bengio (2015).

Sections and equations are numbered as in that paper, arXiv:1409.0473. Read `gru`, `encoder`, `attention`, `decoder`
and `network`, in that order. `architecture`, `design` and `points` describe a network without importing torch.
The other family, which has nothing but attention, is in `transformer/`.
"""
