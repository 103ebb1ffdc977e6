"""A search space, learnt from the trials of define-by-run code.

It is the union of all that was suggested. Where the values of one parameter tell exactly which
trials suggested another, the second gets a `when`. A wrong guess costs only efficiency: a value
that a trial never asked for cannot have changed its result.
"""

import json
import math
import re
import warnings
import zlib
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

_MOST_PARENT_VALUES = 32
# The daemon's limits.
_LONGEST_NAME, _MOST_CHOICES, _LARGEST_INTEGER = 200, 10_000, 2**52
_MOST_PARAMETERS, _FINEST_RELATIVE_STEP = 1000, 1e-12


def _hps_name(name: str) -> str:
    """Spells out what hps keeps for other uses."""
    pattern = r"[%{}=\x00-\x1f\x7f]|^(?=(args|trial|trial_dir)?\Z)"
    name = re.sub(pattern, lambda match: f"%{match[0].encode().hex()}", name)
    if len(name.encode()) > _LONGEST_NAME:
        return f"{name[:40]}%{zlib.crc32(name.encode()):08x}"
    return name


def _is_searchable(distribution: BaseDistribution) -> bool:
    """What is too large for the daemon, such as a 64-bit seed, is left to chance."""
    if isinstance(distribution, IntDistribution):
        return max(-distribution.low, distribution.high) <= _LARGEST_INTEGER
    if isinstance(distribution, CategoricalDistribution):
        return len(distribution.choices) <= _MOST_CHOICES
    return True


def _is_plain(choice: Any) -> bool:
    if isinstance(choice, str):
        return choice.isprintable()
    if isinstance(choice, int):
        return abs(choice) <= _LARGEST_INTEGER
    return choice is None or (isinstance(choice, float) and math.isfinite(choice))


def _labels(choices: tuple[Any, ...]) -> list[Any]:
    """The choices themselves, where the daemon can hold them and tell them apart."""
    if all(map(_is_plain, choices)) and len(set(choices)) == len(choices):
        return list(choices)
    return [f"{index}: {choice!r:.60}" for index, choice in enumerate(choices)]


class _Parameter:
    def __init__(self, name: str, distribution: Any) -> None:
        self.name = _hps_name(name)
        self.choices: tuple[Any, ...] | None = None
        self.entry: dict[str, Any]
        if isinstance(distribution, CategoricalDistribution):
            self.choices = tuple(distribution.choices)
            self.labels = _labels(self.choices)
            is_ordered = all(type(label) in (int, float) for label in self.labels)
            self.entry = {
                "type": "ordinal" if is_ordered else "categorical",
                "values": sorted(self.labels) if is_ordered else self.labels,
            }
            return
        self.entry = {
            "type": "int" if isinstance(distribution, IntDistribution) else "float",
            **{key: getattr(distribution, key) for key in ("low", "high", "log", "step")},
        }
        self.widen(distribution)

    def widen(self, distribution: Any) -> None:
        entry = self.entry
        if self.choices is not None:
            return
        offset = (distribution.low - entry["low"]) / (entry["step"] or 1)
        if distribution.step != entry["step"] or abs(offset - round(offset)) > 1e-9:
            entry["step"] = None
        entry["low"] = min(entry["low"], distribution.low)
        entry["high"] = max(entry["high"], distribution.high)
        finest = _FINEST_RELATIVE_STEP * max(-entry["low"], entry["high"])
        if entry["type"] == "float" and (entry["step"] or 0) < finest:
            entry["step"] = None

    def levels(self) -> list[Any]:
        """All its values, if they are few enough for it to be a condition."""
        entry = self.entry
        if entry["type"] == "int":
            levels = range(entry["low"], entry["high"] + 1, entry["step"] or 1)
            return list(levels) if len(levels) <= _MOST_PARENT_VALUES else []
        return list(entry.get("values", []))

    def to_hps(self, value: Any, distribution: BaseDistribution) -> Any:
        if self.choices is None:
            return value
        return self.labels[int(distribution.to_internal_repr(value))]

    def to_optuna(self, value: Any) -> Any:
        return value if self.choices is None else self.choices[self.labels.index(value)]


def admits(distribution: Any, value: Any) -> bool:
    """A trial's range may be narrower than the union, as in `suggest_int("b", 0, a)`."""
    return isinstance(distribution, CategoricalDistribution) or bool(
        distribution.low <= value <= distribution.high
    )


def nearest_step(distribution: Any, value: Any) -> Any:
    """The daemon searches without a step if that is very fine, or differs between trials."""
    if not (step := getattr(distribution, "step", None)):
        return value
    level = round((value - distribution.low) / step)
    nearest = min(distribution.low + level * step, distribution.high)
    # The daemon's 0.3 is kept, where the sum would give 0.30000000000000004.
    noise = 4 * math.ulp(max(-distribution.low, distribution.high))
    return value if isinstance(value, float) and abs(value - nearest) <= noise else nearest


class LearntSpace:
    def __init__(self) -> None:
        self.parameters: dict[str, _Parameter] = {}
        self._has_overflowed = False
        # For each set of names that complete trials had, each one's values in them, as JSON.
        self._branches: dict[frozenset[str], dict[str, set[str]]] = {}

    def learn(self, trial: FrozenTrial, state: TrialState) -> None:
        for name, distribution in trial.distributions.items():
            if not _is_searchable(distribution):
                continue
            if name in self.parameters:
                self.parameters[name].widen(distribution)
            elif len(self.parameters) < _MOST_PARAMETERS:
                self.parameters[name] = _Parameter(name, distribution)
            elif not self._has_overflowed:
                self._has_overflowed = True
                warnings.warn(
                    f"hps searches the first {_MOST_PARAMETERS} parameters; "
                    f"{name!r} and all later ones are drawn at random",
                    stacklevel=1,
                )
        # Any other trial may have stopped before it asked for all its values.
        if state == TrialState.COMPLETE:
            params = self.params_of(trial)
            branch = self._branches.setdefault(frozenset(params), {name: set() for name in params})
            for name, value in params.items():
                if len(branch[name]) <= _MOST_PARENT_VALUES:
                    branch[name].add(json.dumps(value))

    def params_of(self, trial: FrozenTrial) -> dict[str, Any]:
        return {
            self.parameters[name].name: self.parameters[name].to_hps(
                value, trial.distributions[name]
            )
            for name, value in trial.params.items()
            if name in self.parameters and _is_searchable(trial.distributions[name])
        }

    def _values(self, parent: str, child: str, with_child: bool) -> set[str]:
        branches = (b for names, b in self._branches.items() if (child in names) == with_child)
        return {value for branch in branches for value in branch.get(parent, ())}

    def _condition(self, child: str, earlier: list[_Parameter]) -> dict[str, list[Any]] | None:
        having = [names for names in self._branches if child in names]
        if len(having) in (0, len(self._branches)):
            return None
        for parent in earlier:
            if not all(parent.name in names for names in having):
                continue
            present, absent = (self._values(parent.name, child, flag) for flag in (True, False))
            levels = [level for level in parent.levels() if json.dumps(level) not in absent]
            if absent and levels and present.isdisjoint(absent):
                return {parent.name: levels}
        return None

    def entries(self) -> dict[str, Any]:
        """The `parameters` of a spec, parents first."""
        parameters = list(self.parameters.values())
        return {
            parameter.name: parameter.entry
            | {"when": self._condition(parameter.name, parameters[:index])}
            for index, parameter in enumerate(parameters)
        }


def whole_point(entries: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    """Exactly the active parameters. One that the trial never asked for may have any value."""
    point: dict[str, Any] = {}
    for name, entry in entries.items():
        conditions = (entry["when"] or {}).items()
        if all(parent in point and point[parent] in values for parent, values in conditions):
            point[name] = params.get(
                name, entry["values"][0] if "values" in entry else entry["low"]
            )
    return point
