"""Attribution against Captum, on both families of network."""

from functools import partial

import numpy as np
import pytest
import torch
from captum.attr import FeatureAblation, InputXGradient, IntegratedGradients

from vitrail.model import Translator
from vitrail.model.errors import InputError, TooLargeError

TEXT, TARGET, STEP, RIVAL = "red cat sun dog", [5, 6, 7, 8, 2], 2, 9
NEIGHBOUR = "My neighbour said she was happy."


@pytest.fixture(scope="module", params=["random-default", "random-rnnencdec", "random-tutorial-plain", "t5", "marian"])
def small(request):
    folder = request.getfixturevalue("models" if request.param.startswith("random") else "imported")
    return Translator.load(folder / request.param)


def as_captum_sees_it(translator):
    """The score as a function of the source's embeddings and of those written, with the network's own `forward`."""
    forced, seen = translator.forced_pass(TEXT, target_ids=TARGET, bare=True), {}
    network, source, previous = forced.network, forced.source, forced.previous[:, : STEP + 1]
    network(source, previous, lambda name, value: seen.setdefault(name, []).append(value.detach()) or value)
    [read] = seen["encoder.embedding"]
    written = torch.cat([each.view(1, -1, each.shape[-1]) for each in seen["decoder.embedding"]], 1)

    def score(sources, targets):
        rows = len(sources)
        steps = torch.cat([written[:, :1].expand(rows, -1, -1), targets], 1)
        one_by_one = iter(steps.unbind(1))

        def probe(name, value):
            if name == "encoder.embedding":
                return sources
            if name == "decoder.embedding":
                return steps if value.ndim == 3 else next(one_by_one)
            return value

        logits = network(source.expand(rows, -1), previous.expand(rows, -1), probe)[:, -1]
        return logits[:, TARGET[STEP]] - logits[:, RIVAL]

    return score, (read.requires_grad_(), written[:, 1:].requires_grad_())


def ours(translator, method):
    found = translator.attribute(TEXT, STEP, rather_than=RIVAL, method=method, target_ids=TARGET, bare=True)
    return found, np.concatenate([found.attribution, found.target_attribution])


def by_token(attributions):
    return torch.cat([each[0].sum(-1) for each in attributions]).numpy(force=True)


def test_gradient_times_input_is_captums(small):
    score, inputs = as_captum_sees_it(small)
    found, values = ours(small, "gradient_x_input")
    assert found.score == pytest.approx(score(*inputs).item(), abs=1e-3)
    np.testing.assert_allclose(values, by_token(InputXGradient(score).attribute(inputs)), atol=2e-3)


def test_occlusion_is_captums(small):
    score, inputs = as_captum_sees_it(small)
    tokens = torch.arange(sum(each.shape[1] for each in inputs)).split([each.shape[1] for each in inputs])
    theirs = FeatureAblation(score).attribute(inputs, feature_mask=tuple(each[None, :, None] for each in tokens))
    np.testing.assert_allclose(ours(small, "occlusion")[1], by_token(each[..., :1] for each in theirs), atol=2e-3)


def test_integrated_gradients_are_captums_and_sum_to_the_difference(small):
    score, inputs = as_captum_sees_it(small)
    embedding = small.network().encoder.embedding
    mean = embedding(torch.arange(embedding.num_embeddings)).mean(0).detach()
    blanks = tuple(mean.expand_as(each) for each in inputs) if small.name in ("t5", "marian") else None
    theirs = by_token(IntegratedGradients(score).attribute(inputs, blanks, n_steps=300))
    found, values = ours(small, "integrated_gradients")
    assert abs(values - theirs).sum() < 0.05 * abs(theirs).sum()
    assert values.sum() == pytest.approx(found.score - found.baseline, rel=0.05)


def test_attribution_is_signed_and_explains_the_traces_own_numbers(translator):
    [sentence] = translator.trace(NEIGHBOUR, precision="float32", points=[]).sentences
    first, second = sentence.target_tokens[0].top[:2]
    attribute = partial(translator.attribute, NEIGHBOUR, 0, method="integrated_gradients")
    found = attribute(rather_than=second.id)
    assert found.score == pytest.approx(first.logprob - second.logprob, abs=1e-3)
    assert found.attribution.sum() == pytest.approx(found.score - found.baseline, rel=0.05)
    reverse = attribute(rather_than=first.id, target_ids=[second.id, 2])
    np.testing.assert_allclose(reverse.attribution, -found.attribution, atol=1e-3)


@pytest.mark.parametrize(
    ("target", "step", "word", "tokens"),
    [
        ("Mon voisin.", 0, "Ma", ("▁Mon", "▁Ma")),
        ("Il dit qu'elle dort.", 4, "il", ("elle", "il")),
        ("Il va.", 2, "bien", (".", "▁bien")),
        ("Il va bien.", 2, ",", ("▁bien", ",")),
        ("Il va.", 3, "Oui", ("</s>", "▁Oui")),
    ],
)
def test_a_rival_word_is_spelt_as_it_would_be_in_that_place(translator, target, step, word, tokens):
    found = translator.attribute("He goes.", step, rather_than=word, target=target)
    assert (found.step, found.token.text, found.rather_than.text) == (step, *tokens)


def test_words_that_begin_alike_are_compared_where_they_part(translator):
    found = translator.attribute("Hi.", 0, rather_than="1985", target="1984", bare=True)
    assert (found.token.text[-1], found.rather_than.text[-1]) == ("4", "5")
    assert len(found.target_attribution) == len(found.target_tokens) == found.step > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"step": 99}, "no step 99"),
        ({"step": -1}, "step"),
        ({"rather_than": 10**9}, "not a token"),
        ({"rather_than": " "}, "rather_than"),
        ({"rather_than": "Oui", "target": "Oui"}, "name another"),
        ({"method": "lime"}, "method"),
        ({"text": " "}, "no words"),
    ],
)
def test_a_bad_question_is_refused_with_the_cause(translator, arguments, cause):
    with pytest.raises(InputError, match=cause):
        translator.attribute(**{"text": "Yes.", "step": 0} | arguments)


def test_a_long_sentence_is_refused(translator):
    with pytest.raises(TooLargeError, match="160 tokens"):
        translator.attribute("red cat " * 100, 0)


def test_the_route_gives_the_librarys_numbers(translator, post):
    reply = post("/attribute", text=NEIGHBOUR, step=1, rather_than="ami")
    found = translator.attribute(NEIGHBOUR, 1, rather_than="ami")
    assert len(reply["source_tokens"]) == len(reply["attribution"])
    np.testing.assert_allclose(reply["attribution"], found.attribution, atol=1e-3)
    np.testing.assert_allclose(reply["target_attribution"], found.target_attribution, atol=1e-3)


def test_a_forced_pass_has_gradients_and_leaves_the_translator_alone(small):
    forced = small.forced_pass(TEXT, target_ids=TARGET, bare=True)
    logprobs = forced()[range(len(TARGET)), TARGET]
    [sentence] = small.trace(TEXT, target_ids=TARGET, bare=True, precision="float32").sentences
    np.testing.assert_allclose(logprobs.detach(), [token.logprob for token in sentence.target_tokens], atol=1e-3)
    logprobs.sum().backward()
    torch.optim.SGD(forced.network.parameters(), 1e-3, maximize=True).step()
    assert forced()[range(len(TARGET)), TARGET].sum() > logprobs.sum()
    [again] = small.trace(TEXT, target_ids=TARGET, bare=True, precision="float32").sentences
    assert again.logprob == sentence.logprob
