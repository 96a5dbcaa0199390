"""What GL and PSED add to a training step of the CIFAR-10 network."""

import torch
from benchmarks.timing import take_turns

from simloss.config.spec import TrainerSpec
from simloss.losses import Coupled, CrossEntropy, GeneralisedLoss, Objective, PSEDLoss
from simloss.models.cnn import CifarCNN
from simloss.models.network import Network
from simloss.training.loop import Learner, make_optimizer

BATCH_SIZE, SHAPE, CLASSES = 64, (3, 32, 32), 10
ROUNDS = 16


def measure() -> list[tuple[str, float, float]]:
    """Each loss's quickest step, the one least disturbed; the pixels' values do not matter."""
    torch.set_num_threads(1)
    objectives = {
        "CE": CrossEntropy(),
        "GL_G": GeneralisedLoss("gaussian"),
        "CE-PSED": Coupled(PSEDLoss(), "joint"),
    }
    steps = [_learner(objective).step for objective in objectives.values()]
    batches = [
        (images, torch.randint(CLASSES, (BATCH_SIZE,)), images.flatten(1))
        for images in torch.rand(ROUNDS, BATCH_SIZE, *SHAPE)
    ]
    seconds = take_turns(steps, batches)
    quickest = dict(zip(objectives, seconds.min(axis=0).tolist(), strict=True))
    baseline = quickest.pop("CE")
    return [
        (f"cnn_cifar step at batch {BATCH_SIZE}: {label} against CE", subject, baseline)
        for label, subject in quickest.items()
    ]


def _learner(objective: Objective) -> Learner:
    torch.manual_seed(0)
    network = Network(CifarCNN(SHAPE), embedding_size=64, outputs=CLASSES)
    trainer = TrainerSpec(1, BATCH_SIZE, "adam", [0.9, 0.995], 0.0, "float32")
    optimizer = make_optimizer([*network.parameters()], trainer, {"lr": 2e-4, "weight_decay": 5e-4})
    return Learner(network, objective, optimizer, knob=0.01)
