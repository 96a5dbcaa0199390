import pytest
import torch
import yaml

from simloss.errors import ConfigError
from simloss.locations import CONF
from simloss.models.gin import GIN, GINConv, GraphBatch, SparseMap, SparseRows


def sparse_map(matrix):
    def rows(dense):
        lengths = dense.count_nonzero(dim=1)
        return SparseRows(lengths.cumsum(0) - lengths, dense.nonzero()[:, 1], dense[dense != 0])

    return SparseMap(rows(matrix), rows(matrix.T))


def test_a_sparse_product_and_its_gradient_are_the_dense_ones():
    matrix = torch.tensor([[0, 2, 0, 1], [0, 0, 0, 0], [3, -1, 0, 0]], dtype=torch.float64)
    dense = torch.arange(8, dtype=torch.float64).view(4, 2).requires_grad_()
    torch.testing.assert_close(sparse_map(matrix)(dense), matrix @ dense)
    assert torch.autograd.gradcheck(sparse_map(matrix), dense)


def test_a_worked_example():
    model = GIN(input_shape=(1,), width=1, layers=2)
    for name, parameter in model.named_parameters():
        torch.nn.init.constant_(parameter, name.endswith("weight"))
    # A path of three nodes, then a lone node: (1, 2, 3) -> (3, 6, 5) -> (9, 14, 11).
    batch = GraphBatch(
        torch.tensor([[1.0], [2], [3], [7]]),
        sparse_map(torch.tensor([[1.0, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]])),
        sparse_map(torch.tensor([[1.0, 1, 1, 0], [0, 0, 0, 1]])),
    )
    assert model(batch).tolist() == [[34], [7]]


def test_the_config_builds_three_layers_of_64():
    config = yaml.safe_load((CONF / "model" / "gin.yaml").read_text())
    model = GIN(input_shape=(3,), width=config["width"], layers=config["layers"])
    assert [isinstance(layer, GINConv) for layer in model.convolutions] == [True] * 3
    assert sum(parameter.numel() for parameter in model.parameters()) == 4 * 64 + 5 * 65 * 64


@pytest.mark.parametrize("setting", [{"width": 0}, {"layers": 0}, {"layers": 1.5}])
def test_impossible_sizes_are_refused(setting):
    with pytest.raises(ConfigError, match=f"model.{next(iter(setting))}"):
        GIN(input_shape=(3,), **setting)
