"""A stand-in translator whose engine writes what it reads, with each letter `a` as `ä` to show where it has been."""

from dataclasses import replace

import numpy as np

from vitrail.model import Translator
from vitrail.model.engines.engine import Engine, Step
from vitrail.model.network.points import LOGITS, READOUT
from vitrail.model.text.vocabulary import END


class CopyingEngine(Engine):
    def __init__(self, vocabulary, change):
        self._vocabulary, self._change = vocabulary, change

    def encode(self, sources, points=()):
        return [[*self._vocabulary.encode(self._change(self._vocabulary.decode(ids))), END] for ids in sources], {}

    def step(self, previous, state, points=()):
        logits = np.full((len(state), len(self._vocabulary)), -30, np.float32)
        logits[range(len(state)), [rest[0] if rest else END for rest in state]] = 0
        return Step([rest[1:] for rest in state], {LOGITS: logits, READOUT: logits[:, :4]}, np.copy)

    def select(self, state, rows):
        return [state[row] for row in rows]


def copying_translator(change=lambda text: text.replace("a", "ä")):
    """From English to English, so that no number or space is rewritten. Without attention, words align by place."""
    translator = Translator.load("en-fr-fixed")
    model = translator.model
    model.reader = replace(model.reader, languages=("en", "en"), within_lexicon=False)
    model.engine = lambda *_: CopyingEngine(model.blueprint.source, change)
    return translator
