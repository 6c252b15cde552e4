"""The library's public face."""

import inspect

import pytest
import torch

from vitrail.model import Translator, VitrailError
from vitrail.model.pipeline.options import Options, TraceOptions


@pytest.mark.parametrize(
    ("method", "kind"), [("translate", Options), ("translate_batch", Options), ("trace", TraceOptions)]
)
def test_each_option_is_a_keyword_with_the_same_default(method, kind):
    parameters = inspect.signature(getattr(Translator, method)).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}
    assert defaults.keys() == {*kind.model_fields, "memory"}
    assert kind(**{name: value for name, value in defaults.items() if value and name != "output"}) == kind()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda t: t.weights("nope"), "no tensor 'nope'; it has bridge.bias"),
        (lambda t: t.weights(["bridge.bias"]), "tensor"),
        (lambda t: t.weights("bridge.bias", "first"), "rows"),
        (lambda t: t.trace(["a"]), "must be a string, not list"),
        (lambda t: t.translate(None), "must be a string, not NoneType"),
        (lambda t: t.translate(b"a"), "must be a string, not bytes"),
        (lambda t: t.translate("a", bean=2), "bean"),
        (lambda t: t.translate("a", target="b"), "target"),
        (lambda t: t.translate("a", include="tokens"), "include"),
        (lambda t: t.translate_batch("one text"), "list of strings, not str"),
        (lambda t: t.translate_batch(None), "list of strings"),
        (lambda t: t.translate_batch(["a", 1]), "not int"),
        (lambda t: t.align("a", None), "must be a string"),
        (lambda t: t.align("a", "un", precision="int4"), "precision"),
        (lambda t: t.influence(3), "valid string"),
        (lambda t: t.influence("a", precision="int4"), "precision"),
        (lambda t: t.trace("a")["nope"], "no tensor 'nope'"),
        (lambda t: t.trace("It is late. We go home.")["decoder.state"], "one sentence"),
        (lambda t: Translator.load(None), "neither a folder"),
        (lambda t: Translator.load("a\0b"), "neither a folder"),
        (lambda t: Translator.load("a" * 5000), "neither a folder"),
        (lambda t: Translator.load("~nobody-at-all/model"), "neither a folder"),
        (lambda t: Translator.load(device="tpu"), "no tpu device"),
    ],
)
def test_a_callers_mistake_is_a_vitrail_error(translator, call, cause):
    with pytest.raises(VitrailError, match=cause):
        call(translator)


def test_the_network_is_the_callers_own_and_gives_the_traces_numbers(translator):
    trace = translator.trace("I am cold.", points=["output.logits"], precision="float32")
    [sentence] = trace.sentences
    source, target = ([token.id for token in side] for side in (sentence.source_tokens, sentence.target_tokens))
    network = translator.network()
    logits = network(torch.tensor([source]), torch.tensor([[1, *target[:-1]]]))
    torch.testing.assert_close(logits[0], torch.from_numpy(trace["output.logits"]), atol=1e-3, rtol=0)
    network.encoder.embedding.weight.data.zero_()
    assert translator.translate("I am cold.", precision="float32").translation == trace.translation
