"""Shorthands for the entries of `parameters`. Each returns the plain JSON of space.json."""

from collections.abc import Iterable, Mapping
from typing import Any

Entry = dict[str, Any]
When = Mapping[str, Any] | None


def _entry(kind: str, **fields: Any) -> Entry:
    return {"type": kind} | {key: value for key, value in fields.items() if value is not None}


def Float(
    low: float,
    high: float,
    *,
    log: bool = False,
    step: float | None = None,
    default: float | None = None,
    when: When = None,
) -> Entry:
    """A real number from `low` to `high`."""
    return _entry(
        "float", low=low, high=high, log=log or None, step=step, default=default, when=when
    )


def Int(
    low: int,
    high: int,
    *,
    log: bool = False,
    step: int | None = None,
    default: int | None = None,
    when: When = None,
) -> Entry:
    """A whole number from `low` to `high`, both included."""
    return _entry("int", low=low, high=high, log=log or None, step=step, default=default, when=when)


def Ordinal(values: Iterable[Any], *, default: Any = None, when: When = None) -> Entry:
    """One of some values, of which neighbours behave alike."""
    return _entry("ordinal", values=list(values), default=default, when=when)


def Categorical(values: Iterable[Any], *, default: Any = None, when: When = None) -> Entry:
    """One of some values that have no order."""
    return _entry("categorical", values=list(values), default=default, when=when)


def Bool(*, default: bool | None = None, when: When = None) -> Entry:
    """True or False."""
    return _entry("bool", default=default, when=when)
