import numpy as np
import pytest
import timm
import torch
import torchvision
from safetensors.torch import save_file
from torch import nn

from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.training.building import build_encoder, build_network
from simloss.training.contract import Resources
from simloss.training.feed import make_feed
from simloss.training.runner import train


@pytest.mark.parametrize("model", ["resnet18", "resnet34"])
def test_a_resnet_computes_torchvisions_with_a_small_first_layer(make_spec, model):
    theirs = getattr(torchvision.models, model)().eval()
    theirs.conv1 = nn.Conv2d(3, 64, 3, padding=1, bias=False)
    theirs.maxpool = theirs.fc = nn.Identity()
    ours = build_encoder(make_spec(f"model={model}").model, (3, 32, 32)).eval()
    ours.load_state_dict(dict(zip(ours.state_dict(), theirs.state_dict().values(), strict=True)))
    images = torch.randn(2, 3, 32, 32)
    torch.testing.assert_close(ours(images), theirs(images), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("model", "parameters"), [("resnet32", 464_154), ("resnet9", 6_573_130)])
def test_a_resnet_has_its_known_size(make_spec, model, parameters):
    spec, images = make_spec(f"model={model}"), torch.zeros(2, 3, 32, 32)
    network = build_network(spec.model, (3, 32, 32), images, outputs=10)
    assert sum(part.numel() for part in network.parameters()) == parameters


@pytest.mark.parametrize("model", ["resnet9", "resnet18", "resnet32", "cnn4", "cnn8"])
def test_each_learns_with_its_own_recipe(make_spec, model):
    quick = "budget=smoke protocol.splits=1 trainer.batch_size=16 trainer.weight_decay=0.0005"
    spec, targets = make_spec(f"model={model} {quick} trainer.lr=0.03"), np.arange(120) % 3
    noise = np.random.default_rng(0).integers(100, size=(120, 3, 12, 12))
    images = (noise + 150 * np.eye(3, dtype=int)[targets, :, None, None]).astype(np.uint8)
    found = train(spec, Dataset(images, targets, "classification", list("rgb")), Resources())
    assert found.precision == "float32"
    assert next(each["value"] for each in found.scores if each["metric"] == "accuracy") > 0.9


def test_a_timm_network_has_its_own_size_normalisation_and_weights(make_spec, locations):
    name = "test_vit.r160_in1k"
    theirs = timm.create_model(name).eval()
    (locations.data / "weights").mkdir(parents=True)
    save_file(theirs.state_dict(), locations.data / "weights" / f"{name}.safetensors")
    spec = make_spec(f"model=timm model.name={name} model.pretrained=true")
    assert spec.model.image_size == 160
    grey = np.random.default_rng(0).integers(256, size=(2, 1, 160, 160), dtype=np.uint8)
    dataset = Dataset(grey, np.arange(2), "classification")
    feed = make_feed(spec, dataset, np.arange(2), torch.device("cpu"))
    inputs, _ = next(feed.batches([np.arange(2)]))
    expected = torch.tensor(grey).expand(-1, 3, -1, -1) / 127.5 - 1
    embeddings = theirs.forward_head(theirs.forward_features(expected), pre_logits=True)
    ours = build_encoder(spec.model, feed.input_shape).eval()
    torch.testing.assert_close(ours(inputs), embeddings, atol=1e-4, rtol=1e-4)


def test_an_unknown_timm_name_is_refused(make_spec):
    with pytest.raises(ConfigError, match="Did you mean 'resnet18'"):
        make_spec("model=timm model.name=resnet_18")
