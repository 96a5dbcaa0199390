"""The mathematics, one loss a file, and the objectives built on them."""

from simloss.losses.absolute_error import AbsoluteErrorLoss
from simloss.losses.active_negative import ActiveNegativeLoss
from simloss.losses.active_passive import ActivePassiveLoss
from simloss.losses.arcface import ArcFaceLoss
from simloss.losses.asymmetric import AsymmetricLoss
from simloss.losses.center import CenterLoss
from simloss.losses.class_balanced import ClassBalancedLoss
from simloss.losses.confidence_penalty import ConfidencePenaltyLoss
from simloss.losses.coupling import Coupled, OnLogits
from simloss.losses.cross_entropy import CrossEntropy
from simloss.losses.early_learning import EarlyLearningLoss
from simloss.losses.epsilon_softmax import EpsilonSoftmaxLoss
from simloss.losses.focal import FocalLoss
from simloss.losses.frozen_encoder import FrozenEncoder
from simloss.losses.generalised import GeneralisedLoss, generalised_loss
from simloss.losses.generalised_cross_entropy import GeneralisedCrossEntropyLoss
from simloss.losses.hinge import HingeLoss
from simloss.losses.inform_loss import InformLoss, informativeness
from simloss.losses.label_smoothing import LabelSmoothingLoss
from simloss.losses.ldam import LDAMLoss
from simloss.losses.ldam_drw import DeferredLDAMLoss
from simloss.losses.logit_adjusted import LogitAdjustedLoss
from simloss.losses.logit_norm import LogitNormLoss
from simloss.losses.objective import Batch, Objective
from simloss.losses.poly1 import Poly1Loss
from simloss.losses.psed_loss import PSEDLoss, psed
from simloss.losses.sed_loss import SEDLoss, sed
from simloss.losses.square import SquareLoss
from simloss.losses.squared_error import MeanSquaredError
from simloss.losses.squentropy import SquentropyLoss
from simloss.losses.supcon import SupConLoss
from simloss.losses.symmetric_cross_entropy import SymmetricCrossEntropyLoss
from simloss.losses.triplet import TripletLoss
from simloss.losses.vector_scaling import VectorScalingLoss

__all__ = [
    "AbsoluteErrorLoss",
    "ActiveNegativeLoss",
    "ActivePassiveLoss",
    "ArcFaceLoss",
    "AsymmetricLoss",
    "Batch",
    "CenterLoss",
    "ClassBalancedLoss",
    "ConfidencePenaltyLoss",
    "Coupled",
    "CrossEntropy",
    "DeferredLDAMLoss",
    "EarlyLearningLoss",
    "EpsilonSoftmaxLoss",
    "FocalLoss",
    "FrozenEncoder",
    "GeneralisedCrossEntropyLoss",
    "GeneralisedLoss",
    "HingeLoss",
    "InformLoss",
    "LDAMLoss",
    "LabelSmoothingLoss",
    "LogitAdjustedLoss",
    "LogitNormLoss",
    "MeanSquaredError",
    "Objective",
    "OnLogits",
    "PSEDLoss",
    "Poly1Loss",
    "SEDLoss",
    "SquareLoss",
    "SquentropyLoss",
    "SupConLoss",
    "SymmetricCrossEntropyLoss",
    "TripletLoss",
    "VectorScalingLoss",
    "generalised_loss",
    "informativeness",
    "psed",
    "sed",
]
