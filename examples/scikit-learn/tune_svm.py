"""Tunes a support vector machine on scikit-learn's digits, inside this process."""

import sys

import hps
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

PIXELS, DIGITS = load_digits(return_X_y=True)


def accuracy(trial: hps.Trial) -> float:
    return float(cross_val_score(SVC(**trial), PIXELS, DIGITS, cv=3).mean())


study = hps.create_study(
    "digits-svm",
    {
        "C": hps.Float(0.01, 1000, log=True),
        "gamma": hps.Float(1e-5, 0.1, log=True),
        "kernel": ["rbf", "poly"],
        "degree": hps.Int(2, 5, when={"kernel": ["poly"]}),
    },
    goal="maximize",
)
study.optimize(accuracy, trials=int(sys.argv[1]) if sys.argv[1:] else 25)
print(f"accuracy {study.best_value:.4f} with {study.best_params}")
