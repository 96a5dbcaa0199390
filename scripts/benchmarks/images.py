"""What GL and PSED add to a training step of the CIFAR-10 network."""

import time

import numpy as np
import torch

from simloss.losses import Coupled, CrossEntropy, GeneralisedLoss, Objective, PSEDLoss
from simloss.models.cnn import CifarCNN
from simloss.models.network import Network
from simloss.spec import TrainerSpec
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
    learners = [_learner(objective) for objective in objectives.values()]
    seconds = np.zeros((ROUNDS, len(learners)))
    for turn, times in enumerate(seconds):
        images, targets = torch.rand(BATCH_SIZE, *SHAPE), torch.randint(CLASSES, (BATCH_SIZE,))
        for index in np.roll(np.arange(len(learners)), turn):  # each takes its turn to go first
            start = time.process_time()
            learners[index].step(images, targets, images.flatten(1))
            times[index] = time.process_time() - start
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
