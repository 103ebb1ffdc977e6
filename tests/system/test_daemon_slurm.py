"""Trials on a real Slurm."""

import itertools
import os
import shutil
import signal
import tempfile
import time
from contextlib import closing

import pytest
from cluster import Cluster
from harness import Daemon, RpcError, eventually, is_alive, parent_of, shell

pytestmark = pytest.mark.skipif(
    not Cluster.is_possible(), reason="needs root, and Slurm with munge"
)

ONE = {"budget": {"trials": 1}}
# It exits with 0 on SIGTERM, as a script that saves a checkpoint does.
WAITS = """trap 'exit 0' TERM; echo loss=99; echo $SLURMD_NODENAME >>starts; echo $$ >pid
    while [ ! -e go ]; do sleep 0.05; done; echo loss=1"""


@pytest.fixture
def cluster(request):
    with (
        tempfile.TemporaryDirectory(prefix="hps-slurm-") as folder,
        closing(Cluster(folder)) as cluster,
    ):
        yield cluster.start(**getattr(request, "param", {}))


@pytest.fixture
def hps(cluster, tmp_path, no_sanitizer_reports):
    daemon = Daemon(tmp_path, tmp_path / "state %j 'odd'")
    daemon.env |= cluster.env | {"SQUEUE_NAMES": "a filter of the user's"}
    daemon.prefix = cluster.enter
    yield daemon.start()
    daemon.close()


def submit(hps, script, *arguments, options=(), **rest):
    executor = {"type": "slurm", "options": list(options)}
    return hps.create(**shell(script, *arguments, executor=executor, **rest))


def starts(hps):
    return (hps.root / "starts").read_text().split()


def wrap(hps, program, before="", after=""):
    """Puts some lines of shell around one of Slurm's programs."""
    wrapper = hps.root / "bin" / program
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f'#!/bin/sh\n{before}\n{shutil.which(program)} "$@" || exit\n{after}\n')
    wrapper.chmod(0o755)
    hps.env["PATH"] = f"{wrapper.parent}:{os.environ['PATH']}"


def test_resources_reports_logs_and_one_poll_for_all(hps, cluster):
    wrap(hps, "squeue", before=f"date +%s.%N >>{hps.root}/polls")
    script = """echo "$SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $SLURM_JOB_PARTITION $PWD"
        echo loss=5; echo loss=$1"""
    resources = {"cpus": 2, "memory": "300M"}
    cluster.run("scontrol", "update", "partitionname=urgent", "state=down")
    submit(
        hps, script, "{trial}", options=["-p", "urgent"], resources=resources, budget={"trials": 4}
    )
    eventually(lambda: hps.study()["counts"]["running"] == 4)
    assert hps.call("daemon.status")["cpus"]["used"] == 0
    cluster.run("scontrol", "update", "partitionname=urgent", "state=up")
    hps.wait()
    assert [trial["value"] for trial in hps.trials()] == [0, 1, 2, 3]
    assert [report["value"] for report in hps.trial(3)["reports"]] == [5, 3]
    assert hps.call("trial.log", study="s", trial=1)["text"].startswith(
        f"2 300 urgent {hps.root}\n"
    )
    # The pause counts from the last answer, so a slow machine only makes it longer.
    polls = list(map(float, (hps.root / "polls").read_text().split()))
    assert all(later - earlier > 1.9 for earlier, later in itertools.pairwise(polls))


def test_a_job_that_outlasts_its_timeout_fails(hps):
    submit(hps, "sleep 999", timeout=0.2, **ONE)
    hps.wait()
    assert "timed out" in hps.trial(0)["error"]


def test_a_suspension_does_not_count_as_the_trials_time(hps, cluster):
    # With so much output, the supervisor is seldom caught while it waits.
    submit(hps, f"yes >&2 & {WAITS}; kill $!", timeout=10, **ONE)
    hps.await_number("pid")
    job = cluster.run("squeue", "-ho%i").strip()
    cluster.run("scontrol", "suspend", job)
    time.sleep(13)
    cluster.run("scontrol", "resume", job)
    (hps.root / "go").touch()
    assert hps.wait()["counts"]["complete"] == 1 and hps.trial(0)["seconds"] < 10


def test_slurms_warning_reaches_the_command(hps, cluster):
    """scancel sends it as --signal=B:USR1 does, which would take a minute."""
    submit(hps, f"trap 'touch go' USR1; {WAITS}", **ONE)
    hps.await_number("pid")
    cluster.run("scancel", "--batch", "--signal=USR1", cluster.run("squeue", "-ho%i").strip())
    assert hps.wait(seconds=30)["best"]["value"] == 1


def test_a_trial_that_is_itself_a_parallel_job(hps):
    script = "rmdir \"$HPS_TRIAL_DIR\"; echo loss=$(srun sh -c 'echo $SLURMD_NODENAME' | sort -u | wc -l)"
    submit(hps, script, resources={"nodes": 2, "tasks": 2}, **ONE)
    assert hps.wait()["best"]["value"] == 2


def test_pruning_and_cancelling_end_the_jobs(hps, cluster):
    script = """if [ $1 -lt 8 ]; then for i in 1 2 3 4 5 6 7 8 9; do echo loss=1; done; exit; fi
        echo $$ >pid$1; test $1 = 8 && for i in 1 2 3 4 5; do echo loss=1000; sleep 1; done; sleep 999"""
    submit(hps, script, "{trial}", pruner="median", max_steps=9, budget={"trials": 8})
    hps.wait()
    hps.call("study.resume", study="s", trials=2)
    pids = [hps.await_number("pid8"), hps.await_number("pid9")]
    eventually(lambda: hps.trial(8)["state"] == "pruned" and not is_alive(pids[0]))
    hps.call("study.cancel", study="s")
    eventually(lambda: not cluster.run("squeue", "-h") and not is_alive(pids[1]))


def test_a_refusal_shows_slurms_own_message(hps):
    with pytest.raises(RpcError, match="executor: .*[Ii]nvalid partition"):
        submit(hps, "true", options=["--partition=nowhere"])
    with pytest.raises(RpcError, match=r"executor.options\[0\]"):
        submit(hps, "true", options=["-Mother"])
    assert hps.call("study.list") == {"studies": []}


def test_options_that_would_not_make_one_job_of_the_trial_are_refused(hps, cluster):
    (hps.root / "job.sh").write_text("#!/bin/sh\n")
    for options, message in [
        (["job.sh"], "executor.options: .* no script"),
        (["--exclusive", "job.sh"], "executor.options: .* no script"),
        (["--arr=1-2"], "leave --arr out"),
        (["--time=1", ":", "--time=2"], "leave : out"),
    ]:
        with pytest.raises(RpcError, match=message):
            submit(hps, "true", options=options)
    assert not cluster.run("squeue", "-h", "-t", "all")


def test_options_leave_the_name_and_the_streams_alone(hps, cluster):
    options = ["--error=logs/%j.err", "--input=missing", "--verbose", "--comment"]
    submit(hps, "echo $SLURM_JOB_NAME; echo loss=1", options=options, retries=0, **ONE)
    assert hps.wait(seconds=60)["counts"]["complete"] == 1
    assert hps.call("trial.log", study="s", trial=0)["text"].startswith("hps-0-")


@pytest.mark.parametrize("cluster", [{"most_jobs": 2, "job_age": 2}], indirect=True)
def test_a_queue_limit_makes_the_study_wait(hps):
    submit(hps, "echo $1 >>starts; echo loss=1", "{trial}", budget={"trials": 3})
    assert hps.wait(seconds=300)["counts"]["complete"] == 3
    assert sorted(starts(hps)) == ["0", "1", "2"]


def test_a_later_refusal_makes_the_study_wait(hps, cluster):
    cluster.run("scontrol", "update", "partitionname=main", "state=drain")
    submit(hps, "echo loss=1", budget={"trials": 2})
    eventually(lambda: "inactive or drain" in (hps.study()["reason"] or ""))
    cluster.run("scontrol", "update", "partitionname=main", "state=up")
    assert hps.wait()["counts"]["complete"] == 2


def test_an_update_reaches_a_trial_that_slurm_keeps_refusing(hps, cluster):
    cluster.run("scontrol", "update", "partitionname=main", "state=drain")
    submit(hps, "echo loss=1", retries=0, **ONE)
    eventually(lambda: "inactive or drain" in (hps.study()["reason"] or ""))
    executor = {"type": "slurm", "options": ["--partition=urgent"]}
    hps.call("study.update", study="s", spec=hps.study()["spec"] | {"executor": executor})
    assert hps.wait(seconds=45)["counts"]["complete"] == 1


def test_a_pause_holds_a_trial_that_slurm_has_yet_to_take(hps, cluster):
    cluster.run("scontrol", "update", "partitionname=main", "state=drain")
    submit(hps, "echo loss=1", retries=0, **ONE)
    eventually(lambda: "inactive or drain" in (hps.study()["reason"] or ""))
    hps.call("study.pause", study="s")
    cluster.run("scontrol", "update", "partitionname=main", "state=up")
    eventually(lambda: hps.trial(0)["state"] != "running")
    assert hps.trial(0)["state"] == "queued"
    hps.call("study.resume", study="s")
    assert hps.wait()["counts"]["complete"] == 1


def test_a_job_that_waits_in_the_queue_says_why(hps, cluster):
    submit(hps, WAITS, options=["--hold"], **ONE)
    assert eventually(lambda: hps.study()["reason"], 20) == (
        "trial 0 waits in Slurm's queue: JobHeldUser"
    )
    cluster.run("scontrol", "release", cluster.run("squeue", "-ho%i").strip())
    hps.await_number("pid")
    eventually(lambda: hps.trial(0)["step"])
    assert hps.study()["reason"] is None


@pytest.mark.parametrize("mishap", ["preemption", "dead node"])
def test_a_trial_that_slurm_ends_runs_again(hps, cluster, mishap):
    submit(hps, WAITS, **ONE)
    pid = hps.await_number("pid")
    [node] = starts(hps)
    if mishap == "preemption":
        cluster.run(
            "sbatch", "-p", "urgent", "-w", node, "-c", "2", "-o", "/dev/null", "--wrap", "true"
        )
    else:
        cluster.run("scontrol", "update", f"nodename={node}", "state=down", "reason=test")
    eventually(lambda: not is_alive(pid))
    (hps.root / "go").touch()
    assert hps.wait()["best"]["value"] == 1
    assert hps.trial(0)["lost"] == 1 and len(starts(hps)) == 2


def test_a_node_that_dies_without_a_word(hps, cluster):
    submit(hps, WAITS, **ONE)
    pid = hps.await_number("pid")
    [node] = starts(hps)
    cluster.halt(node)
    supervisor = parent_of(pid)
    processes = [parent_of(supervisor), supervisor, pid]
    for process in processes:
        os.kill(process, signal.SIGSTOP)
    # Children first: one that is orphaned while stopped gets a SIGHUP, and may be gone by its turn.
    for process in reversed(processes):
        os.kill(process, signal.SIGKILL)
    cluster.run("scontrol", "update", f"nodename={node}", "state=down", "reason=test")
    (hps.root / "go").touch()
    assert hps.wait()["best"]["value"] == 1
    assert len(set(starts(hps))) == 2


@pytest.mark.parametrize("cluster", [{"patience": 2}], indirect=True)
def test_an_unreachable_controller_loses_nothing(hps, cluster):
    submit(hps, WAITS, parallel=1, budget={"trials": 2})
    hps.await_number("pid")
    cluster.halt("slurmctld")
    (hps.root / "go").touch()
    eventually(lambda: "slurm_load_jobs" in (hps.folder / "hpsd.log").read_text())
    assert hps.trial(0)["state"] == "running"
    cluster.start_controller()
    assert hps.wait()["counts"]["complete"] == 2 and len(starts(hps)) == 2


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_daemon_killed_around_sbatch_runs_the_trial_once(hps, cluster, when):
    """Killed before, its sbatch submits late: after the next daemon has given the job up."""
    pause = f"""case "$*" in *--test-only*) ;; *) mkdir {hps.root}/paused 2>/dev/null &&
        {{ exec >/dev/null 2>&1; echo $$ >{hps.root}/sbatch; while [ ! -e {hps.root}/on ]; do sleep 0.05; done; }} ;; esac"""
    wrap(hps, "sbatch", **{when: pause})
    submit(hps, "echo run >>starts; echo loss=1", retries=0, **ONE)
    sbatch = hps.await_number("sbatch")
    hps.crash()
    assert hps.start().wait()["counts"]["complete"] == 1
    (hps.root / "on").touch()
    eventually(lambda: not is_alive(sbatch) and not cluster.run("squeue", "-h"))
    assert starts(hps) == ["run"]
    assert len(cluster.run("squeue", "-h", "-t", "all").splitlines()) == 1 + (when == "before")
