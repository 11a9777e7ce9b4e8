import pytest
import torch
from torch.nn import functional

from precursa.model.kernels import Linear, attend, largest


@pytest.mark.parametrize("rows", [1, 85, 86, 128, 300])
@pytest.mark.parametrize("bias", [True, False])
def test_the_fast_layers_give_what_pytorch_gives(rows, bias):
    torch.manual_seed(0)
    layer, values = Linear(24, 40, bias=bias, gelu=True), torch.randn(rows, 6, 24)
    expected = functional.gelu(functional.linear(values, layer.weight, layer.bias))
    with torch.inference_mode():
        assert torch.allclose(layer(values), expected, atol=1e-5)


@pytest.mark.parametrize("rows", [4, 40])
@pytest.mark.parametrize("size", [3, 40, 500])
def test_largest_is_topk(rows, size):
    values = -torch.randperm(rows * size).view(rows, size) / 7  # a zero among them
    assert all(map(torch.equal, largest(values, 6), values.topk(min(6, size))))


@pytest.mark.parametrize("masks", [(40, 1, 6), (40, 1, 1), (1, 1, 6)])
def test_attention_over_many_rows_is_pytorch_s(masks):
    torch.manual_seed(0)
    query, (key, value) = torch.randn(40, 4, 6, 8), torch.randn(2, 40, 4, 7, 8)
    visible = (torch.rand(*masks, 7) > 0.5) | (torch.arange(7) == 0)
    expected = functional.scaled_dot_product_attention(query, key, value, visible)
    assert torch.allclose(attend(query, key, value, visible), expected, atol=1e-5)
