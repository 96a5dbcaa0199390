"""The mathematics, one loss a file, and the objectives built on them."""

from simloss.losses.coupling import Coupled, OnLogits
from simloss.losses.cross_entropy import CrossEntropy
from simloss.losses.frozen_encoder import FrozenEncoder
from simloss.losses.generalised import GeneralisedLoss, generalised_loss
from simloss.losses.inform_loss import InformLoss, informativeness
from simloss.losses.objective import Batch, Objective
from simloss.losses.psed_loss import PSEDLoss, psed
from simloss.losses.sed_loss import SEDLoss, sed
from simloss.losses.squared_error import MeanSquaredError

__all__ = [
    "Batch",
    "Coupled",
    "CrossEntropy",
    "FrozenEncoder",
    "GeneralisedLoss",
    "InformLoss",
    "MeanSquaredError",
    "Objective",
    "OnLogits",
    "PSEDLoss",
    "SEDLoss",
    "generalised_loss",
    "informativeness",
    "psed",
    "sed",
]
