"""Generalised-loss support vector machines and their baselines, as scikit-learn estimators."""

from simloss.svm.estimators import GLSVC, GLSVR
from simloss.svm.logistic import Logistic
from simloss.svm.mkl import EasyMKL

__all__ = ["GLSVC", "GLSVR", "EasyMKL", "Logistic"]
