"""hpsd's search for existing Optuna code: `optuna.create_study(sampler=HpsSampler())`."""

from hps.optuna.sampler import HpsSampler

__all__ = ["HpsSampler"]
