"""Hyper-parameter search through the daemon hpsd.

study = hps.create_study("demo", {"x": hps.Float(-5, 5)})
study.optimize(lambda trial: (trial["x"] - 2) ** 2, trials=30)
print(study.best_params)
"""

from hps.connection import Connection
from hps.errors import (
    Conflict,
    Error,
    InvalidInput,
    NoDaemon,
    NotFound,
    Pruned,
    StudyOver,
    Unavailable,
)
from hps.space import Bool, Categorical, Float, Int, Ordinal
from hps.study import Study, create_study, list_studies, load_study
from hps.trial import Record, Trial

__all__ = [
    "Bool",
    "Categorical",
    "Conflict",
    "Connection",
    "Error",
    "Float",
    "Int",
    "InvalidInput",
    "NoDaemon",
    "NotFound",
    "Ordinal",
    "Pruned",
    "Record",
    "Study",
    "StudyOver",
    "Trial",
    "Unavailable",
    "create_study",
    "list_studies",
    "load_study",
]
