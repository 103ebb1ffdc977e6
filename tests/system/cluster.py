"""A real Slurm of two nodes, private to the tests: it has its own key, and its own network
namespace with nothing but a loopback interface. Starting it takes root."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import eventually

CONFIGURATION = """
ClusterName=hps
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MessageTimeout={patience}
KillWait=5
MaxJobCount={most_jobs}
MinJobAge={job_age}
ReturnToService=2
MailProg=/bin/true
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6821 CPUs=2 RealMemory=4000
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=6822 CPUs=2 RealMemory=4000
PartitionName=main Nodes=n1,n2 Default=YES PriorityTier=1
PartitionName=urgent Nodes=n1,n2 PriorityTier=2
"""

# The resolver counts IPv4 as configured only if there is an address other than 127.0.0.1.
NAMESPACE = """hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo
    echo ready; exec cat"""


class Cluster:
    @staticmethod
    def is_possible():
        programs = ("munged", "slurmctld", "slurmd", "sbatch", "ip")
        if os.geteuid() or not all(map(shutil.which, programs)):
            return False
        return subprocess.run(["unshare", "--net", "--uts", "true"]).returncode == 0

    def __init__(self, folder):
        self.folder = Path(folder)
        self.env = {"SLURM_CONF": str(self.folder / "slurm.conf")}
        self.daemons = {}
        self.holder = subprocess.Popen(
            ["unshare", "--net", "--uts", "sh", "-ec", NAMESPACE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline() == b"ready\n"
        self.enter = ["nsenter", f"--target={self.holder.pid}", "--net", "--uts"]

    def start(self, most_jobs=10000, job_age=300, patience=60):
        folder = self.folder
        settings = CONFIGURATION.format(
            folder=folder, most_jobs=most_jobs, job_age=job_age, patience=patience
        )
        (folder / "slurm.conf").write_text(settings)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{name}" for option, name in files.items()]
        self.launch("munged", "munged", "--foreground", "--force", *options)
        eventually((folder / "munge.socket").exists)
        self.start_controller()
        for node in ("n1", "n2"):
            self.launch(node, "slurmd", "-D", "-N", node)
        eventually(lambda: self.run("sinfo", "-hN", "-p", "main", "-o", "%T") == "idle\nidle\n")
        return self

    def start_controller(self):
        self.launch("slurmctld", "slurmctld", "-D")

    def launch(self, name, *command):
        self.daemons[name] = subprocess.Popen(
            [*self.enter, *command],
            env=os.environ | self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def halt(self, name):
        daemon = self.daemons.pop(name)
        daemon.terminate()
        daemon.wait()

    def run(self, *command):
        options = {"env": os.environ | self.env, "capture_output": True, "text": True}
        return subprocess.run([*self.enter, *command], cwd=self.folder, **options).stdout

    def close(self):
        if "slurmctld" in self.daemons:
            self.run("scancel", "--user=root")
            eventually(lambda: not self.run("squeue", "-h"))
        for name in reversed(list(self.daemons)):
            self.halt(name)
        self.holder.communicate()
