# SPDX-License-Identifier: GPL-2.0
"""What the tests of "rocelab why" and "rocelab fault" share."""

import contextlib
import json
import os
import subprocess
import tempfile
from types import SimpleNamespace

from lib.runs import ROCELAB, rocelab, scenario_file


def why(*words):
    """The findings. The exit status must agree with them."""
    done = rocelab("why", "--json", *words, status=None)
    assert done.returncode in (0, 1), done.stderr
    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == bool(findings)
    return findings


def diagnose(scenario, *sets):
    """Runs a scenario, which may fail, and gives its summary, nodes by name and findings."""
    with tempfile.TemporaryDirectory() as directory:
        words = [word for key in sets for word in ("--set", key)]
        done = rocelab("run", scenario_file(scenario, directory), "--json", "--out", directory,
                       *words, status=None)
        assert done.returncode in (0, 1), done.stderr
        with open(os.path.join(directory, "fabric.json")) as file:
            nodes = {node["name"]: node for node in json.load(file)["nodes"]}
        result = json.loads(done.stdout)
        return SimpleNamespace(result=result, summary=result["summary"], nodes=nodes,
                               findings=why(directory))


def place(finding):
    return f"{finding['node']}:{finding['port']}"


def first(findings, kind, *places):
    """The first finding, which must be of this kind and, if any are given, at one of the places."""
    assert findings, f"no finding, where {kind} was expected"
    finding = findings[0]
    assert finding["kind"] == kind and (not places or place(finding) in places), findings
    return finding


@contextlib.contextmanager
def fabric(scenario):
    """A fabric that is up, under a name of its own."""
    os.environ["ROCELAB_FABRIC"] = f"diagnosis-{os.getpid()}"
    with tempfile.TemporaryDirectory() as directory:
        rocelab("up", scenario_file(scenario, directory))
    try:
        yield
    finally:
        rocelab("down")


def settings(nodes):
    return {f"{node['name']}:{port['name']}": {"up": port["up"], **port["options"]}
            for node in nodes for port in node["ports"]}


def live_settings():
    return settings(json.loads(rocelab("stats", "--json").stdout)["nodes"])


def shell(script, **options):
    """Runs lines as a user would type them, with rocelab on the path."""
    path = os.path.dirname(ROCELAB) + os.pathsep + os.environ["PATH"]
    return subprocess.run(["bash", "-ec", script], capture_output=True, text=True, timeout=900,
                          env={**os.environ, "PATH": path}, **options)


def apply_fix(finding):
    done = shell(finding["fix"])
    assert done.returncode == 0, (finding["fix"], done.stderr)
