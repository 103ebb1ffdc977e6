"""Code that needs Optuna, PyTorch or scikit-learn runs under $HPS_PEER_PYTHON."""

import os
from pathlib import Path

import pytest
from harness import BUILD, ROOT

PEER_PYTHON = os.environ.get("HPS_PEER_PYTHON", "")

needs_peers = pytest.mark.skipif(
    not PEER_PYTHON,
    reason="set HPS_PEER_PYTHON to a Python with Optuna, pandas, PyTorch and scikit-learn",
)


def users_environment(hps):
    """With hps on the PATH and importable, and the peers' Python as python3 if there is one."""
    folders = [BUILD / "client", BUILD / "daemon", BUILD / "trainer"]
    folders += [Path(PEER_PYTHON).parent] if PEER_PYTHON else []
    return hps.env | {
        "PATH": os.pathsep.join([*map(str, folders), hps.env["PATH"]]),
        "PYTHONPATH": str(ROOT / "client/python"),
    }
