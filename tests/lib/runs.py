# SPDX-License-Identifier: GPL-2.0
"""What the tests of "rocelab run" share: running scenarios, and reporting cases as TAP."""

import json
import os
import subprocess
import sys
import tempfile
import traceback

ROCELAB = os.path.abspath(os.environ.get("ROCELAB", "build/rocelab"))

# Ethernet with its preamble, gap and FCS, then IPv4, UDP, the base transport header and ICRC.
ROCE_OVERHEAD = 38 + 20 + 8 + 12 + 4
# What a port's byte counter leaves out of that.
UNCOUNTED = 24


class Skip(Exception):
    pass


def rocelab(*words, status=0, **options):
    done = subprocess.run([ROCELAB, *map(str, words)], capture_output=True, text=True,
                          timeout=900, **options)
    assert status is None or done.returncode == status, \
        f"{words} exited {done.returncode}, not {status}:\n{done.stderr}"
    return done


def scenario_file(scenario, directory):
    """A built-in's name as it is; a dict as a file, since JSON is YAML."""
    if isinstance(scenario, str):
        return scenario
    path = os.path.join(directory, "given.yaml")
    with open(path, "w") as file:
        json.dump({"version": 1, **scenario}, file)
    return path


def run(scenario, *sets, status=0, ports=False, options=()):
    """The result. With ports, its "nodes" has every node's counters, by name."""
    with tempfile.TemporaryDirectory() as directory:
        words = [word for key in sets for word in ("--set", key)]
        words += ["--out", directory] if ports else []
        result = json.loads(rocelab("run", scenario_file(scenario, directory), "--json", *words,
                                    *options, status=status).stdout)
        if ports:
            with open(os.path.join(directory, "fabric.json")) as file:
                result["nodes"] = {node["name"]: node for node in json.load(file)["nodes"]}
    return result


def star(hosts, rate="100G", **more):
    return {"kind": "star", "hosts": hosts, "rate": rate, **more}


def job(result, name):
    return next(job for job in result["jobs"] if job["name"] == name)


def total(port, counter):
    return sum(priority[counter] for priority in port["counters"])


def wire_bytes(port):
    return total(port, "bytes") + UNCOUNTED * total(port, "packets")


def payload_rate(bits_a_second, mtu=4096):
    return bits_a_second * mtu / (mtu + ROCE_OVERHEAD)


def near(value, target, percent):
    assert abs(value - target) <= abs(target) * percent / 100, \
        f"{value} is not within {percent}% of {target}"


def note(text):
    for line in str(text).splitlines():
        print(f"# {line}", flush=True)


def main(names):
    """Runs each function whose name begins with test_, or those that $CASES names."""
    chosen = os.environ.get("CASES", "").split()
    cases = [(name[5:], case) for name, case in names.items()
             if name.startswith("test_") and (not chosen or name[5:] in chosen)]
    failed = False
    print(f"1..{len(cases)}", flush=True)
    for number, (name, case) in enumerate(cases, 1):
        line = f"ok {number} {name.replace('_', ' ')}"
        try:
            case()
        except Skip as reason:
            line += f" # SKIP {reason}"
        except Exception:
            note(traceback.format_exc())
            line, failed = "not " + line, True
        print(line, flush=True)
    sys.exit(failed)
