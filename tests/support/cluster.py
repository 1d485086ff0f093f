"""A real Ray cluster on loopback. Run as a script, it adds a node for each line of its input.

`ray start` will not join a second node to a cluster that keeps to loopback.
"""

import ipaddress
import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress

import psutil

from arena.runner.ray_session import LOOPBACK_ONLY, NO_REPORTS

LOST_SOON = {"RAY_health_check_period_ms": "500", "RAY_health_check_failure_threshold": "3"}


class RayCluster:
    """Each node has one core. With `environment` a process can join."""

    def __init__(self, folder, **environment):
        self.folder = folder
        self.environment = environment | LOOPBACK_ONLY | {"RAY_AUTH_MODE": "token", "RAY_TMPDIR": str(folder)}
        self.environment["RAY_AUTH_TOKEN"] = secrets.token_hex()
        variables = os.environ | self.environment | NO_REPORTS | LOST_SOON
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, "-P", __file__], env=variables, cwd=folder, **pipes)
        self.head = self.add_node()

    def add_node(self, **environment):
        """Its raylet."""
        print(json.dumps(environment), file=self.process.stdin, flush=True)
        self.address, pid = self.process.stdout.readline().split()
        return psutil.Process(int(pid))

    def close(self):
        kill(self.process)
        self.process.communicate()


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def kill(process):
    """As a power cut would: with all its descendants, at once."""
    for each in family(process):
        with suppress(psutil.NoSuchProcess):
            each.kill()


def sockets(process):
    """Those of its descendants too."""
    pids = {each.pid for each in family(process)}
    return [each for each in psutil.net_connections() if each.pid in pids]


def keeps_to_loopback(process):
    addresses = [ipaddress.ip_address(end.ip) for each in sockets(process) for end in (each.laddr, each.raddr) if end]
    return addresses and all((getattr(each, "ipv4_mapped", None) or each).is_loopback for each in addresses)


if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    for line in sys.stdin:
        os.environ.update(json.loads(line))
        node = cluster.add_node(include_dashboard=False)
        print(cluster.address, node.all_processes["raylet"][0].process.pid, flush=True)
