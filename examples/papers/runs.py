"""What the reproductions share: running hpstrain and reading its reports."""

import argparse
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

BUILT = Path(__file__).resolve().parents[2] / "build/trainer/hpstrain"


@dataclass
class Run:
    reports: list[dict[str, float]]  # none if it diverged
    seconds: float  # of processor time, which other work on the machine hardly changes


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    found = str(BUILT) if BUILT.exists() else shutil.which("hpstrain")
    result.add_argument("--hpstrain", default=found, required=not found, help="the program")
    result.add_argument("--seed", type=int, default=0, help="of the nets")
    return result


def train(arguments: argparse.Namespace, **options: object) -> Run:
    command = [arguments.hpstrain, f"--seed={arguments.seed}"]
    command += [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdout
        lines = process.stdout.read().decode().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    if status and "diverged" not in "".join(lines[-1:]):
        raise SystemExit("\n".join(lines[-1:]) or "hpstrain was killed")
    reports = [json.loads(line) for line in lines if line.startswith("{") and not status]
    return Run(reports, usage.ru_utime + usage.ru_stime)
