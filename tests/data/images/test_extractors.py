"""Extractors on weight files of the published layouts; no real weights are needed."""

import json
from fractions import Fraction

import numpy as np
import pytest
import timm
import torch
import torchvision
from safetensors.torch import save_file
from torchvision.transforms.functional import normalize

from simloss.data.dataset import View, load, locate
from simloss.data.fetch import from_hub
from simloss.errors import ConfigError, DataError, DataUnavailableError

TINY = "test_resnet.r160_in1k"


@pytest.fixture
def weights(locations):
    folder = locations.data / "weights"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def folder(built_in, pets):
    return built_in("image_folder", path=pets, extractor_size=32)


def save_timm(name, weights, seed=0):
    torch.manual_seed(seed)
    network = timm.create_model(name).eval()
    save_file(network.state_dict(), weights / f"{name}.safetensors")
    return network


def standardised(folder, locations, mean, std, size=32):
    images = load(folder, View("image", size), locations).inputs
    return normalize(torch.tensor(np.array(images)) / 255, mean, std)


@pytest.mark.parametrize(("name", "size"), [(TINY, 32), ("test_vit.r160_in1k", 160)])
def test_timm_features_are_the_pooled_outputs(folder, weights, locations, name, size):
    network = save_timm(name, weights)
    settings = network.pretrained_cfg
    images = standardised(folder, locations, settings["mean"], settings["std"], size)
    with torch.no_grad():
        expected = network.forward_head(network.forward_features(images), pre_logits=True)
    dataset = load(folder | {"extractor": f"timm/{name}", "components": 3}, View(), locations)
    np.testing.assert_allclose(dataset.inputs, expected, atol=1e-3)
    assert dataset.inputs.dtype == np.float64
    assert dataset.components == 3  # the reduction is left to each split's training part


def save_transformer(kind, folder, **options):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 8}
    torch.manual_seed(0)
    model = kind(kind.config_class(image_size=16, **sizes, **options)).eval()
    model.save_pretrained(folder)
    scaling = {"image_mean": [0.1, 0.2, 0.3], "image_std": [0.5, 0.4, 0.3]}
    (folder / "preprocessor_config.json").write_text(json.dumps(scaling))
    return model


@pytest.mark.parametrize("kind", ["Dinov2Model", "ViTForImageClassification"])
def test_a_hugging_face_model_gives_its_class_token(folder, weights, locations, kind):
    transformers = pytest.importorskip("transformers")
    model = save_transformer(getattr(transformers, kind), weights / "our/model")
    images = standardised(folder, locations, [0.1, 0.2, 0.3], [0.5, 0.4, 0.3])
    with torch.no_grad():
        expected = model.base_model(images, interpolate_pos_encoding=True).last_hidden_state[:, 0]
    features = load(folder | {"extractor": "our/model"}, View(), locations).inputs
    np.testing.assert_allclose(features, expected, atol=1e-4)


def test_a_hugging_face_model_runs_no_code_or_pickle_of_its_own(folder, weights, locations):
    transformers = pytest.importorskip("transformers")
    place, folder["extractor"] = weights / "our/model", "our/model"
    model = save_transformer(transformers.Dinov2Model, place)
    custom = {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    (place / "config.json").write_text(json.dumps(custom))
    (place / "own.py").write_text(f"open({str(place / 'ran')!r}, 'w').close()")
    with pytest.raises(DataError, match="code"):
        load(folder, View(), locations)
    assert not (place / "ran").exists()
    (place / "model.safetensors").unlink()
    torch.save(model.state_dict(), place / "pytorch_model.bin")
    with pytest.raises(DataUnavailableError, match="our/model"):
        locate(folder, View(), locations)


def test_moco_gives_the_base_encoder_without_its_projector(folder, weights, locations):
    torch.manual_seed(0)
    network = torchvision.models.resnet50(zero_init_residual=True).eval()
    network.fc = torch.nn.Identity()
    state = {f"module.base_encoder.{key}": value for key, value in network.state_dict().items()}
    for other in ["base_encoder.fc.0", "momentum_encoder.conv1", "predictor.0"]:
        state[f"module.{other}.weight"] = torch.zeros(2)
    torch.save({"epoch": 300, "state_dict": state}, weights / "r-50-300ep.pth.tar")
    with torch.no_grad():
        expected = network(
            standardised(folder, locations, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
        )
    features = load(folder | {"extractor": "moco_v3"}, View(), locations).inputs
    assert features.shape == (6, 2048)
    np.testing.assert_allclose(features, expected, atol=1e-2)


def test_vgg_gives_the_last_hidden_layer(folder, weights, locations):
    with torch.device("meta"):
        layout = torchvision.models.vgg16().state_dict()
    # Expanded zeros keep the file small, and leave that layer's bias as its output.
    state = {key: torch.zeros(()).expand(value.shape) for key, value in layout.items()}
    state["classifier.3.bias"] = torch.linspace(-1, 1, 4096)
    torch.save(state, weights / "vgg16-397923af.pth")
    features = load(folder | {"extractor": "vgg16"}, View(), locations).inputs
    np.testing.assert_allclose(features, [np.linspace(-1, 1, 4096).clip(0)] * 6, atol=1e-6)


@pytest.mark.parametrize(
    "content", [{"state_dict": {}}, {"state_dict": Fraction(1, 2)}], ids=["missing", "pickle"]
)
def test_a_wrong_file_is_refused(folder, weights, locations, content):
    torch.save(content, weights / "r-50-300ep.pth.tar")
    cause = "Unpickling" if content["state_dict"] else "Runtime"
    with pytest.raises(DataError, match=f"r-50-300ep.*{cause}Error"):
        load(folder | {"extractor": "moco_v3"}, View(), locations)


@pytest.mark.parametrize(
    ("extractor", "address"),
    [
        ("vgg16", torchvision.models.VGG16_Weights.IMAGENET1K_V1.url),
        ("vgg19", torchvision.models.VGG19_Weights.IMAGENET1K_V1.url),
        ("moco_v3", "https://dl.fbaipublicfiles.com/moco-v3/r-50-300ep/r-50-300ep.pth.tar"),
        ("resnet18", "https://huggingface.co/timm/resnet18.a1_in1k"),
    ],
)
def test_missing_weights_say_where_to_get_them(folder, locations, monkeypatch, extractor, address):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(locations.data / "hub"))
    from_hub.cache_clear()  # an earlier test may have found the real weights
    with pytest.raises(DataUnavailableError, match=address):
        locate(folder | {"extractor": extractor}, View(), locations)


def test_a_misspelt_extractor_is_refused(folder, locations):
    with pytest.raises(ConfigError, match="list_pretrained"):
        locate(folder | {"extractor": "resnet18.a1_in1"}, View(), locations)


def test_features_are_cached_by_their_weights(folder, weights, locations):
    folder["extractor"] = TINY
    save_timm(TINY, weights)
    source, first = locate(folder, View(), locations), load(folder, View(), locations).inputs
    save_timm(TINY, weights, seed=1)
    assert locate(folder, View(), locations).checksum != source.checksum
    assert not np.allclose(load(folder, View(), locations).inputs, first)


def test_only_the_papers_extractor_counts_as_original(built_in, pets, weights, locations):
    caltech = built_in("caltech101", path=pets, expected={"images": 6, "classes": 2})
    for name in ["vgg16-397923af.pth", f"{TINY}.safetensors"]:
        (weights / name).write_text(name)
    assert locate(caltech, View(), locations).origin == "original"
    other = locate(caltech | {"extractor": TINY, "extractor_size": 64}, View(), locations)
    assert other.origin == "stand-in"
    assert other.note == f"Features of {TINY} at 64 pixels, in place of vgg16 at 224."
    assert locate(caltech | {"extractor": None}, View(), locations).origin == "stand-in"
    assert locate(caltech | {"extractor": TINY}, View("image", 8), locations).origin == "original"
