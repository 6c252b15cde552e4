"""Training's quick layers and gradients, held to plain autograd."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn

from tests.support import random_network, random_sources
from vitrail.model.engines.packing import padded
from vitrail.model.engines.quick_tanh import QuickTanh
from vitrail.model.network.architecture import PRESETS
from vitrail.model.text.vocabulary import PAD, START
from vitrail.model.training import int8
from vitrail.model.training.batches import Batch
from vitrail.model.training.gradients import TrainingLinear
from vitrail.model.training.loss import cross_entropy, sampled_cross_entropy
from vitrail.model.training.objective import Objective
from vitrail.model.training.quick_dropout import QuickDropout


def test_the_quick_tanh_is_tanh_and_has_its_gradient():
    x = torch.linspace(-6, 6, 50, requires_grad=True)
    ours, torchs = ((y, torch.autograd.grad(y @ x.detach(), x)) for y in (QuickTanh()(x), x.tanh()))
    torch.testing.assert_close(ours, torchs, atol=1e-5, rtol=0)


def test_dropout_keeps_the_mean_and_follows_the_seed():
    def masks():
        torch.manual_seed(0)
        return torch.stack([QuickDropout(0.2)(torch.ones(200, 200)) for _ in range(2)])

    first, second = masks()
    assert first.unique().tolist() == [0, 1.25] and abs(first.mean() - 1) < 0.01
    assert not torch.equal(first, second) and torch.equal(masks()[1], second)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.1), (torch.int8, 0.1)])
def test_the_loss_and_its_gradients_are_those_of_the_plain_network(preset, dtype, tolerance):
    network, sources, targets = random_network(preset), random_sources(6), random_sources(6, seed=1)
    for parameter in network.parameters():
        parameter.data /= 2
    source, previous, right = (
        torch.from_numpy(padded(each)) for each in (sources, [[START, *ids[:-1]] for ids in targets], targets)
    )
    logits = network(source, previous).flatten(0, 1)
    plain = nn.functional.cross_entropy(logits, right.flatten(), ignore_index=PAD, reduction="sum")
    batch = Batch.of([(a[:-1], b[:-1]) for a, b in zip(sources, targets, strict=True)], torch.device("cpu"))
    expected = torch.autograd.grad(plain, list(network.parameters()))
    loss = Objective(network, dtype, sampled=False)(batch)
    found = torch.autograd.grad(loss, list(network.parameters()))
    torch.testing.assert_close(loss, plain, rtol=tolerance / 10, atol=0)
    if dtype != torch.float32:  # rounding can flip a maxout, which upsets any one small tensor
        found, expected = ([torch.cat([each.flatten() for each in side])] for side in (found, expected))
    for ours, autograds in zip(found, expected, strict=True):
        assert (ours - autograds).norm() <= tolerance * autograds.norm()


def test_packing_int8_weights_on_several_threads_leaves_the_warning_filters_alone():
    weight, filters = torch.randn(256, 256), list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: int8.int8_product(weight, None, bounded=True), range(200)))
    assert warnings.filters == filters


@pytest.mark.parametrize("bounded", [True, False])
def test_int8_products_are_the_same_in_a_torch_that_has_dropped_its_kernel(monkeypatch, bounded):
    torch.manual_seed(0)
    weight = torch.cat([torch.randn(20, 1409), torch.ones(1, 1409), -torch.ones(1, 1409)])
    x, bias = torch.cat([torch.rand(5, 1409) * 2 - 1, torch.ones(1, 1409), -torch.ones(1, 1409)]), torch.randn(22)
    found = int8.int8_product(weight, bias, bounded=bounded)(x)
    monkeypatch.delattr(torch, "_make_per_channel_quantized_tensor")
    monkeypatch.setattr(int8, "has_fast_kernel", int8.has_fast_kernel.__wrapped__)
    assert not int8.has_fast_kernel()
    torch.testing.assert_close(found, int8.int8_product(weight, bias, bounded=bounded)(x), rtol=1e-4, atol=0.05)
    assert (found - x @ weight.T - bias).norm() < 0.01 * found.norm()


def test_the_sampled_gradient_is_close_each_time_and_right_on_average():
    torch.manual_seed(0)
    output, x = TrainingLinear(nn.Linear(16, 500), torch.float32), torch.randn(40, 16, requires_grad=True)
    torch.nn.init.normal_(output.weight, std=0.5)
    expected = (x @ output.weight.T).softmax(-1).multinomial(1).flatten()

    def loss_and_gradient(function):
        output.begin_pass()
        loss = function(x, output, expected)
        return loss, torch.cat([each.flatten() for each in torch.autograd.grad(loss, [x, output.weight, output.bias])])

    loss, exact = loss_and_gradient(cross_entropy)
    losses, gradients = zip(*(loss_and_gradient(sampled_cross_entropy) for _ in range(400)), strict=True)
    torch.testing.assert_close(losses[0], loss)
    assert 0 < (gradients[0] - exact).norm() < 0.2 * exact.norm()
    assert (torch.stack(gradients).mean(0) - exact).norm() < 0.01 * exact.norm()


def test_the_sampled_gradient_of_a_certain_answer_is_zero():
    output, x = TrainingLinear(nn.Linear(2, 50), torch.float32), torch.tensor([[500.0, 0]], requires_grad=True)
    output.weight.data, output.bias.data = torch.eye(50, 2), torch.zeros(50)
    output.begin_pass(backward=False)
    sampled_cross_entropy(x, output, torch.tensor([0])).backward()
    assert not x.grad.any() and not output.weight.grad.any()
