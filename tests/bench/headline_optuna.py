"""Optuna's side of the headline. It prints one JSON line for each trial that ends, until killed."""

import argparse
import itertools
import json
import subprocess
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from headline_task import EPOCHS, PARAMETERS, trainer_options
from optuna.trial import TrialState

Errors = Callable[[dict[str, Any], int], Generator[float, None, None]]


def suggest(trial: optuna.Trial, name: str, parameter: dict[str, Any]) -> Any:
    scale = {key: value for key, value in parameter.items() if key != "type"}
    match parameter["type"]:
        case "int":
            return trial.suggest_int(name, **scale)
        case "float":
            return trial.suggest_float(name, **scale)
        case "ordinal":  # by rank, so that Optuna knows their order too
            return scale["values"][trial.suggest_int(name, 0, len(scale["values"]) - 1)]
        case _:
            return trial.suggest_categorical(name, scale["values"])


def hpstrain_errors(
    program: Path, folder: Path, params: dict[str, Any], seed: int
) -> Generator[float, None, None]:
    options = {**trainer_options(folder), **params, "seed": seed, "threads": 1}
    command = [str(program), *(f"--{k.replace('_', '-')}={v}" for k, v in options.items())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                yield json.loads(line)["val_error"]
        finally:
            process.kill()


def run_trial(study: optuna.Study, errors: Errors, seed: int) -> dict[str, Any]:
    trial = study.ask()
    params = {name: suggest(trial, name, parameter) for name, parameter in PARAMETERS.items()}
    curve: list[float] = []
    with closing(errors(params, seed)) as epochs:
        for error in epochs:
            curve.append(error)
            trial.report(error, len(curve))
            if len(curve) < EPOCHS and trial.should_prune():
                break
    # TPE learns nothing from a failed trial, so one that diverged is told as pruned.
    state = TrialState.COMPLETE if len(curve) == EPOCHS else TrialState.PRUNED
    study.tell(trial, min(curve) if state == TrialState.COMPLETE else None, state)
    return {"state": state.name.lower(), "params": params, "curve": curve}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--hpstrain", type=Path, help="train with this instead of PyTorch")
    args = parser.parse_args()
    errors: Errors
    if args.hpstrain:
        errors = partial(hpstrain_errors, args.hpstrain, args.data)
    else:
        from headline_torch import Trainer

        errors = Trainer(args.data).errors
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=args.seed, multivariate=True),
        # Ten minutes hold about a dozen full trials: the default of five unpruned is too many.
        pruner=optuna.pruners.MedianPruner(n_startup_trials=3),
    )
    for number in itertools.count():
        print(json.dumps(run_trial(study, errors, 1000 * args.seed + number)), flush=True)


if __name__ == "__main__":
    main()
