"""The worked example on one page, where every number follows from those before it."""

import numpy as np

from vitrail.model.engines.engine import Array
from vitrail.model.network.points import ATTENTION, LOGITS, STATE
from vitrail.model.teaching.typesetting import Column, Formula, Heading, Page, Table, figures, vector
from vitrail.model.teaching.worked_example import PAIRS, WEIGHT_DECIMALS, WorkedExample

_ANNOTATIONS, _CONTEXT = "encoder.annotations", "attention.context"


def worked_page(example: WorkedExample) -> Page:
    context = [*_scores(example), *_attention(example)] if ATTENTION in example.values else _fixed_vector(example)
    return [*_given(example), *context, *_new_state(example), *_next_word(example)]


def _given(example: WorkedExample) -> Page:
    told = ", and was told which words go together" * (ATTENTION in example.values)
    return [
        Heading("One step of a trained toy network"),
        f"It has learnt {len(PAIRS)} phrases{told}. It has no biases, and its weights are exact.",
        "Work out each number from those before it: you should agree to within 0.01.",
        f'It has read "{PAIRS[0][0]}" and written "{example.written}". The encoder gave each token an annotation h:',
        Table(example.source, [Column("h_j", example.values[_ANNOTATIONS])]),
        f'The decoder has its state s, and the embedding e of "{example.written}":',
        Formula(f"s = {vector(example.state)}"),
        Formula(f"e = {vector(example.values['decoder.embedding'], WEIGHT_DECIMALS)}"),
    ]


def _scores(example: WorkedExample) -> Page:
    values, v = example.values, example.weights["decoder.attention.score"]
    weights = [
        _weights("W_a", example.weights["decoder.attention.query.weight"]),
        _weights("U_a", example.weights["decoder.attention.key.weight"]),
        _weights("v", v),
        Column("W_a s", values["attention.query"]),
    ]
    stages = {"U_a h_j": "keys", "W_a s + U_a h_j": "sum", "tanh": "tanh", "score_j": "scores"}
    return [
        Heading("Score each source token against the state"),
        Formula("score_j = v · tanh(W_a s + U_a h_j)"),
        Table(_units(len(v)), weights),
        Table(example.source, [Column(formula, values[f"attention.{point}"]) for formula, point in stages.items()]),
        _written_out("score_1", v, values["attention.tanh"][0], values["attention.scores"][0]),
    ]


def _attention(example: WorkedExample) -> Page:
    alpha, h = example.values[ATTENTION], example.values[_ANNOTATIONS]
    return [
        Heading("Share out the attention, and average the annotations into a context"),
        Formula("α_j = exp(score_j) / Σ_k exp(score_k)"),
        Table(example.source, [Column("α_j", alpha), Column("α_j h_j", alpha[:, None] * h)]),
        Formula(f"c = Σ_j α_j h_j = {vector(example.values[_CONTEXT])}"),
        f'It looks at "{example.source[alpha.argmax()]}", with {alpha.max():.0%} of its attention.',
    ]


def _fixed_vector(example: WorkedExample) -> Page:
    return [
        Heading("Without attention, the context is the last annotation, at every step"),
        Formula(f"c = {vector(example.values[_CONTEXT])}"),
    ]


def _new_state(example: WorkedExample) -> Page:
    x, s = example.values["decoder.cell.input"], example.state
    w, u = (example.weights[f"decoder.cell.{layer}.weight"] for layer in ("input", "state"))
    gates = np.concatenate([example.values[f"decoder.cell.{gate}"] for gate in ("reset", "update", "candidate")])
    rows = [f"{gate}_{unit + 1}" for gate in "rzn" for unit in range(len(s))]
    return [
        Heading("Update the state with a GRU: a reset gate r, an update gate z and a candidate n"),
        Formula(f"x = [e; c] = {vector(x)}"),
        Formula("r = σ(W_r x + U_r s)"),
        Formula("z = σ(W_z x + U_z s)"),
        Formula("n = tanh(W_n x + r ⊙ (U_n s))"),
        "Here σ(a) is 1 / (1 + exp(-a)), and ⊙ multiplies unit by unit.",
        Table(
            rows,
            [_weights("W", w), _weights("U", u), Column("W x", w @ x), Column("U s", u @ s), Column("value", gates)],
        ),
        Formula(f"s' = (1 - z) ⊙ n + z ⊙ s = {vector(example.values[STATE])}"),
    ]


def _next_word(example: WorkedExample) -> Page:
    w, logits, p = example.weights["decoder.output.weight"], example.values[LOGITS], example.probabilities
    return [
        Heading("Score every word of the vocabulary"),
        Formula("p_i = exp(logit_i) / Σ_k exp(logit_k)"),
        Table(example.vocabulary, [_weights("W_o", w), Column("logit = W_o s'", logits), Column("p", p)]),
        f'It writes "{example.vocabulary[p.argmax()]}", with a probability of {p.max():.3f}.',
    ]


def _weights(formula: str, values: Array) -> Column:
    return Column(formula, values, WEIGHT_DECIMALS)


def _units(count: int) -> list[str]:
    return [f"row {unit + 1}" for unit in range(count)]


def _written_out(name: str, weights: Array, inputs: Array, result: Array) -> Formula:
    factors = zip(figures(weights, WEIGHT_DECIMALS), figures(inputs), strict=True)
    products = (" × ".join(f"({each})" if each.startswith("-") else each for each in pair) for pair in factors)
    return Formula(f"{name} = {' + '.join(products)} = {figures(result)[0]}")
