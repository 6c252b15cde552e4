"""The Transformer in ordinary torch, written to be read beside Vaswani et al. (2017).

Sections and equations are numbered as in that paper, arXiv:1706.03762. Read `sublayers`, `attention`, `positions`,
`stacks` and `network`, in that order. Marian is the paper's network, and T5 (Raffel et al. 2020, arXiv:1910.10683)
differs by the switches in `architecture`. That file, `shapes` and `points` do not import torch.
"""
