"""The user's own translations, consulted during the search. Nothing is trained.

After Khandelwal et al. 2021 (arXiv:2010.00710) and Dai et al. 2023 (arXiv:2302.12188): `memory` finds a few pairs whose
sources are like the sentence, `moments` forces the network through them, and `consulting` leans each step of the
search towards the tokens that followed the most similar moments.
"""
