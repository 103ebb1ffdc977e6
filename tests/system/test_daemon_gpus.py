"""GPU assignment as CUDA sees it. Needs an NVIDIA GPU that is otherwise idle, and PyTorch for it."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from harness import LOSS, RpcError, eventually, is_alive, parent_of
from peers import PEER_PYTHON, needs_peers

pytestmark = [needs_peers, pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="no GPU")]

# Takes more than half of its GPU's memory, so it fails if it has to share that with its like.
GREEDY = """
import json, os, pathlib, sys, time, torch
seen = [f"GPU-{torch.cuda.get_device_properties(i).uuid}" for i in range(torch.cuda.device_count())]
if seen:
    held = torch.empty(torch.cuda.mem_get_info()[1] * 3 // 5, dtype=torch.uint8, device="cuda")
with open("starts", "a") as starts:
    print(json.dumps({"pid": os.getpid(), "seen": seen}), file=starts)
while "hold" in sys.argv and not pathlib.Path("go").exists():
    time.sleep(0.05)
time.sleep(1)
print(f"loss={torch.ones(8, device='cuda' if seen else 'cpu').sum().item()}")
"""


def greedy(trials, *arguments, **rest):
    command = [PEER_PYTHON, "-c", GREEDY, *arguments]
    return {"command": command, "objective": LOSS, "budget": {"trials": trials}} | rest


def starts(hps):
    path = hps.root / "starts"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def await_start(hps, count):
    eventually(lambda: len(starts(hps)) >= count)
    return starts(hps)[count - 1]["pid"]


@pytest.fixture
def uuids():
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    return subprocess.check_output(query, text=True).split()


@pytest.fixture
def one_gpu(stopped, uuids):
    stopped.env["CUDA_VISIBLE_DEVICES"] = uuids[0]
    return stopped.start("--cpus", "4")


def test_the_daemon_finds_the_gpus_and_gives_each_trial_its_own(stopped, uuids):
    del stopped.env["CUDA_VISIBLE_DEVICES"]
    trials = 2 * len(uuids) + 1
    hps = stopped.start("--cpus", str(trials))
    assert hps.call("daemon.status")["gpus"] == {"total": len(uuids), "used": 0}
    hps.create(**greedy(trials))
    assert hps.wait()["counts"]["complete"] == trials
    assert {tuple(start["seen"]) for start in starts(hps)} == {(uuid,) for uuid in uuids}
    with pytest.raises(RpcError, match="resources.gpus"):
        hps.create("large", **greedy(1, resources={"gpus": len(uuids) + 1}))


def test_a_trial_that_asks_for_no_gpu_sees_none_and_waits_for_none(one_gpu, uuids):
    one_gpu.create("holder", **greedy(1, "hold"))
    await_start(one_gpu, 1)
    one_gpu.create(**greedy(1, resources={"gpus": 0}))
    assert one_gpu.wait()["counts"]["complete"] == 1
    assert [start["seen"] for start in starts(one_gpu)] == [uuids[:1], []]


@pytest.mark.parametrize("names", ["the same", "other"])
def test_an_adopted_trial_keeps_its_gpu(one_gpu, names):
    one_gpu.create(**greedy(2, "hold"))
    await_start(one_gpu, 1)
    one_gpu.crash()
    if names == "other":
        del one_gpu.env["CUDA_VISIBLE_DEVICES"]
    one_gpu.start()
    assert one_gpu.call("daemon.status")["gpus"]["used"] >= 1
    one_gpu.create("bystander", **greedy(1, resources={"gpus": 0}))
    one_gpu.wait("bystander")
    (one_gpu.root / "go").touch()
    assert one_gpu.wait()["counts"]["complete"] == 2


def test_the_next_trial_gets_the_memory_of_one_that_was_cancelled(one_gpu):
    one_gpu.create(**greedy(3, "hold"))
    first = await_start(one_gpu, 1)
    one_gpu.ctl("kill", "s", 0)
    await_start(one_gpu, 2)
    assert not is_alive(first)
    (one_gpu.root / "go").touch()
    assert one_gpu.wait()["counts"]["failed"] == 0


def test_a_rerun_gets_the_memory_that_a_killed_supervisor_left_in_use(one_gpu):
    one_gpu.create(**greedy(1, "hold"))
    first = await_start(one_gpu, 1)
    os.kill(parent_of(first), signal.SIGKILL)
    await_start(one_gpu, 2)
    assert not is_alive(first)
    (one_gpu.root / "go").touch()
    assert one_gpu.wait()["counts"]["complete"] == 1
