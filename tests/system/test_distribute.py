"""One training on several ranks, under the real mpirun."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from cluster import CONFIGURATION, Cluster
from harness import BUILD, HPSTRAIN, Daemon, eventually, parent_of

pytestmark = pytest.mark.skipif(
    not (BUILD / "trainer/dist/hpstrain-mpi").exists() or not shutil.which("mpirun"),
    reason="built without MPI",
)

SANITIZED = b"libasan" in HPSTRAIN.read_bytes()
SPIRALS = "--data spirals --hidden 150,40"
ENDLESS = f"{SPIRALS} --distribute downpour --schedule constant --epochs 100000"
TWO_NODES = {"resources": {"nodes": 2, "tasks": 2}, "executor": {"type": "slurm"}}


@pytest.fixture(autouse=True)
def open_mpi(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    monkeypatch.setenv("OMPI_MCA_rmaps_base_oversubscribe", "1")
    monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    # Not searching for other hardware, nor lingering after a failure, halves these tests' time.
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")


def command(options, ranks=0, launcher="mpirun"):
    return [*(f"{launcher} -n {ranks}".split() if ranks else []), HPSTRAIN, *options.split()]


def run(options, ranks=0):
    return subprocess.run(command(options, ranks), capture_output=True, text=True, timeout=120)


def train(options, ranks=0):
    done = run(options, ranks)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_same_course(actual, expected, tolerance=1e-4):
    assert [line["step"] for line in actual] == [line["step"] for line in expected]
    for metric in ("train_loss", "val_loss", "weights"):
        assert [line[metric] for line in actual] == pytest.approx(
            [line[metric] for line in expected], rel=tolerance
        )


class Job:
    def __init__(self, process):
        self.process = process
        self.lines = []
        self.read(1)
        self.pids = dict(self.find_ranks())

    def find_ranks(self):
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if parent_of(entry.name) == self.process.pid:
                    variables = (entry / "environ").read_text().split("OMPI_COMM_WORLD_RANK=")
                    yield int(variables[1].partition("\0")[0]), int(entry.name)

    def read(self, count):
        self.lines += [json.loads(self.process.stdout.readline()) for _ in range(count)]
        return self.lines[-1]

    def finish(self):
        self.lines += map(json.loads, self.process.stdout)
        return self.process.wait()

    def signal(self, rank, number):
        """On a busy machine, a short job may be over before the test gets this far."""
        with suppress(KeyError, ProcessLookupError):
            os.kill(self.pids[rank], number)

    def cpu_seconds(self, rank):
        return int(Path(f"/proc/{self.pids[rank]}/schedstat").read_text().split()[0]) / 1e9

    def peak_bytes(self, rank):
        status = Path(f"/proc/{self.pids[rank]}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@contextmanager
def started(options, ranks, launcher="mpirun"):
    """A job that has reported its first epoch. Its standard error goes to the file `notes`."""
    arguments = command(options, ranks, f"{launcher} --timeout 120")
    with (
        open("notes", "w") as notes,
        subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=notes, text=True) as process,
    ):
        try:
            yield Job(process)
        finally:
            process.terminate()
            process.stdout.close()


@pytest.mark.parametrize(
    "options",
    [
        f"{SPIRALS} --dropout 0.3 --input-dropout 0.1 --max-norm 1 --l2 1e-3 --threads 2",
        "--data curves:50 --hidden 40,5 --pretrain 1",
        "--data spirals:500 --hidden 50,20 --activation tanh --optimizer hf --cg-steps 3",
        "--data addition:10:200 --units 40 --optimizer adam --init sparse",
    ],
)
def test_model_matches_one_process(options):
    options += " --epochs 2"
    assert_same_course(train(f"{options} --distribute model", 3), train(options), 1e-3)


def test_model_saves_and_resumes_what_one_process_does():
    options = "--data spirals --hidden 300,40 --optimizer adam --schedule constant"
    whole = train(f"{options} --epochs 3")
    train(f"{options} --epochs 1 --save model")
    second = train("--resume --save model --epochs 2 --distribute model", 3)
    assert_same_course(second + train("--resume model --epochs 3"), whole[1:], 1e-3)


@pytest.mark.skipif(SANITIZED, reason="the sanitizer's memory hides it")
def test_model_leaves_no_rank_with_all_the_weights():
    options = "--data spirals:20 --hidden 4000,4000 --epochs 1000 --distribute model"
    with started(options, 8) as job:
        assert max(map(job.peak_bytes, range(8))) < 4 * job.lines[0]["weights"]


@pytest.mark.parametrize(("ranks", "more"), [(1, ""), (4, "--dropout 0.2 --l2 1e-3 --servers 3")])
def test_sandblaster_follows_one_process(ranks, more):
    options = f"{SPIRALS} --epochs 6 {more}"
    alone = train(f"{options} --optimizer lbfgs")
    assert_same_course(train(f"{options} --distribute sandblaster --save model", ranks), alone)
    again = train("--resume model --epochs 6")
    assert again[0]["val_loss"] == pytest.approx(alone[-1]["val_loss"], rel=1e-4)


def test_one_process_resumes_with_the_optimizer_that_a_strategy_chose():
    train(f"{SPIRALS} --distribute sandblaster --epochs 2 --save model")
    assert_same_course(train("--resume model"), train("--resume model --optimizer lbfgs"))


def test_sandblaster_counts_a_stalled_ranks_portions_once():
    rows = 2000 if SANITIZED else 40000  # for an iteration that outlasts a signal
    options = f"--data spirals:{rows} --hidden 96,96 --activation tanh --epochs 12"
    with started(f"{options} --distribute sandblaster", 3) as job:
        for _ in range(3):
            job.signal(2, signal.SIGSTOP)
            job.read(2)
            job.signal(2, signal.SIGCONT)
            job.read(1)
        assert job.finish() == 0
    assert_same_course(job.lines, train(f"{options} --optimizer lbfgs"), 1e-3)


@pytest.mark.skipif(
    not Path("/usr/share/datasets/fashion-mnist").exists(), reason="no dataset-fashion-mnist"
)
@pytest.mark.skipif(SANITIZED, reason="too slow under the sanitizers")
def test_downpour_is_within_a_point_of_one_process():
    options = "--data fashion-mnist --hidden 32 --epochs 6 --learning-rate 0.03"
    alone = train(f"{options} --optimizer adagrad")
    together = train(f"{options} --distribute downpour", 3)
    assert together[-1]["val_error"] < alone[-1]["val_error"] + 0.01


@pytest.mark.parametrize("more", ["--push-every 1 --fetch-every 5", "--optimizer adam --clip 1"])
def test_downpour_learns_with_other_settings(more):
    lines = train(f"{SPIRALS} --distribute downpour --learning-rate 0.02 --epochs 40 {more}", 2)
    assert lines[-1]["val_error"] < 0.1


def test_downpour_outlives_a_stalled_replica_a_dead_one_and_a_dead_server():
    with started(f"{ENDLESS} --server-timeout 0.5", 4, "mpirun --enable-recovery") as job:
        job.signal(3, signal.SIGSTOP)
        job.signal(2, signal.SIGKILL)
        job.signal(1, signal.SIGKILL)
        eventually(lambda: job.read(20) and "its shard goes on" in Path("notes").read_text())
        job.signal(3, signal.SIGCONT)
        idle = job.cpu_seconds(3)
        eventually(lambda: job.read(20) and job.cpu_seconds(3) > idle + 0.2)
        eventually(lambda: job.read(20)["val_error"] < 0.05)


def test_downpour_ends_although_a_replica_stays_stalled():
    options = f"{SPIRALS} --distribute downpour --epochs 100 --save model --server-timeout 1"
    with started(options, 2) as job:
        job.signal(1, signal.SIGSTOP)
        assert job.finish() == 0
    assert len(job.lines) == 100
    assert len(run("predict --model model --data spirals").stdout.split()) == 2500


def test_no_rank_waits_in_mpi_finalize_for_a_stalled_one():
    epochs = 15 if SANITIZED else 200
    options = f"{SPIRALS} --distribute downpour --epochs {epochs} --server-timeout 1"
    with started(options, 3, "mpirun --enable-recovery") as job:
        job.signal(2, signal.SIGSTOP)
        assert job.read(epochs - 1)["step"] == epochs
        eventually(lambda: dict(job.find_ranks()).keys() <= {2})
        job.signal(2, signal.SIGCONT)
        assert job.finish() == 0
    assert len(job.lines) == epochs


def test_downpour_resumes_from_its_checkpoint_after_losing_rank_0():
    with started(f"{ENDLESS} --save model", 3) as job:
        eventually(lambda: job.read(5)["val_error"] < 0.1)
        job.read(1)
        job.signal(0, signal.SIGKILL)
        assert job.finish() != 0
    last = job.lines[-1]["step"]
    resumed = train(f"{ENDLESS} --save model --resume --epochs {last + 50}", 3)
    assert last <= resumed[0]["step"] < last + 50
    assert resumed[0]["val_error"] < 0.15


@pytest.mark.parametrize("strategy", ["model", "downpour", "sandblaster"])
def test_a_waiting_rank_leaves_its_core_free(strategy):
    with started(f"{SPIRALS} --distribute {strategy} --epochs 100000", 2) as job:
        job.signal(0, signal.SIGSTOP)
        time.sleep(0.05)
        start, before = time.monotonic(), job.cpu_seconds(1)
        time.sleep(0.2)
        assert job.cpu_seconds(1) - before < 0.25 * (time.monotonic() - start)
        job.signal(0, signal.SIGCONT)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--distribute sandblaster --optimizer sgd", 2, "sandblaster is lbfgs"),
        ("--distribute downpour --optimizer sgd --learning-rate 1e6", 1, "diverged"),
        ("--distribute model --learning-rate 1e6", 1, "diverged"),
    ],
)
def test_a_failure_is_told_once(options, status, message):
    done = run(f"{SPIRALS} {options}", 2)
    assert (done.returncode, done.stderr.count(message)) == (status, 1), done.stderr


def test_says_so_if_srun_leaves_the_tasks_apart(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "2")
    assert "--mpi=pmix" in run(f"{SPIRALS} --distribute model").stderr


def test_hpstrain_itself_needs_no_mpi():
    assert "libmpi" not in subprocess.check_output(["ldd", HPSTRAIN], text=True)
    shutil.copy(HPSTRAIN, ".")
    arguments = ["./hpstrain", "--data=spirals", "--distribute=model"]
    assert "built without MPI" in subprocess.run(arguments, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("strategy", "optimizer"), [("model", "sgd"), ("sandblaster", "lbfgs"), ("downpour", "adagrad")]
)
def test_across_network_namespaces(strategy, optimizer):
    isolate = ["unshare", "--map-root-user", "--net", "--mount-proc", "--pid", "--kill-child"]
    probe = [*isolate, "ip", "link", "add", "bridge0", "type", "bridge"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("network namespaces cannot be made here")
    options = f"{SPIRALS} --optimizer {optimizer} --epochs {100 if strategy == 'downpour' else 4}"
    hosts = Path(__file__).with_name("distribute_hosts.sh")
    arguments = [*isolate, hosts, *command(f"{options} --distribute {strategy}")]
    *lines, sent = map(json.loads, subprocess.check_output(arguments, timeout=120).splitlines())
    assert sent > 3 * 4 * lines[0]["weights"]
    if strategy == "downpour":
        assert lines[-1]["val_loss"] < 0.8 * lines[0]["val_loss"]
    else:
        assert_same_course(lines, train(options), 1e-3)


def assert_runs_a_trial(hps, strategy="sandblaster", **where):
    hps.create(
        trainer={"data": "spirals:500", "epochs": 3, "distribute": strategy},
        parameters={"units": {"type": "int", "low": 16, "high": 64}},
        budget={"trials": 1},
        **where,
    )
    hps.wait()
    trial = hps.trial(0)
    assert trial["state"] == "complete", trial["error"]
    assert [report["step"] for report in trial["reports"]] == [1, 2, 3]
    assert Path(trial["dir"], "model.hpm").exists()


def test_as_a_studys_trial(hps):
    assert_runs_a_trial(hps, resources={"tasks": 2})


@pytest.mark.parametrize("tasks", [1, 2])
@pytest.mark.parametrize("strategy", ["none", None])
def test_a_trial_that_is_not_distributed_runs_once(hps, strategy, tasks):
    assert_runs_a_trial(hps, strategy, resources={"tasks": tasks})


@pytest.fixture
def on_slurm(tmp_path, monkeypatch):
    if not Cluster.is_possible():
        pytest.skip("needs root, and Slurm with munge")
    # The nodes share a machine, and PMIx wants a folder on each.
    monkeypatch.setattr("cluster.CONFIGURATION", CONFIGURATION + "TmpFS={folder}/%n\n")
    with tempfile.TemporaryDirectory() as folder, closing(Cluster(folder)) as cluster:
        hps = Daemon(tmp_path)
        hps.prefix = cluster.start().enter
        hps.env |= cluster.env | {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        hps.env["SLURM_MPI_TYPE"] = "pmix"
        with closing(hps.start()):
            yield hps


def test_as_a_studys_trial_on_slurm(on_slurm):
    assert_runs_a_trial(on_slurm, **TWO_NODES)


def test_a_trial_on_slurm_ends_with_a_dead_rank(on_slurm):
    trainer = {"data": "spirals", "epochs": 100000, "distribute": "model"}
    on_slurm.create(trainer=trainer, parameters={"units": [32]}, **TWO_NODES)
    folder = eventually(lambda: on_slurm.trial(0)["reports"] and on_slurm.trial(0)["dir"])
    marks = {f"HPS_TRIAL_DIR={folder}", "PMIX_RANK=1"}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if marks <= set((entry / "environ").read_text(errors="replace").split("\0")):
                os.kill(int(entry.name), signal.SIGKILL)
    assert on_slurm.wait(seconds=45)["counts"]["failed"] == 1
