"""Ordinary Optuna code, but for the sampler."""

import math

import optuna
from hps.optuna import HpsSampler


def objective(trial: optuna.Trial) -> float:
    loss = (math.log10(trial.suggest_float("lr", 1e-5, 1, log=True)) + 2) ** 2
    if trial.suggest_categorical("optimizer", ["sgd", "adam"]) == "sgd":
        return loss + (trial.suggest_float("momentum", 0, 1) - 0.9) ** 2
    return loss + 0.1


study = optuna.create_study(sampler=HpsSampler())
study.optimize(objective, n_trials=30)
print(f"loss {study.best_value:.4f} with {study.best_params}")
