# SPDX-License-Identifier: GPL-2.0
"""What the tests of telemetry, reports, rehearsals and sweeps share."""

import json
import time

from .files import HOSTILE_NAMES, SCRATCH, rocelab, save

NAMES = [name for name in HOSTILE_NAMES if name not in ("*", "a:b")] + [
    "</svg><img src=x>", "&lt;&amp;", "\\N\\G{x}_^@"]
SWITCH = '"];x[label="<b>'
JOB = "<i>`touch pwned`</i>"

# Without congestion control, so that it pauses as well as marks.
INCAST = {"topology": {"kind": "star", "hosts": 4, "rate": "100G"},
          "traffic": [{"pattern": "incast", "to": "h0", "size": "1mb"}]}
PAUSING = {**INCAST, "cc": "none"}
HOSTILE = {"name": NAMES[0], "description": NAMES[-3], "cc": "none",
           "topology": {"hosts": NAMES, "switches": [SWITCH], "rate": "25G",
                        "links": [[name, SWITCH] for name in NAMES]},
           "traffic": [{"name": JOB, "pattern": "incast", "to": NAMES[0], "size": "512kb"}]}


def scenario(content, name="scenario.json"):
    if isinstance(content, str):
        return content
    return save(json.dumps({"version": 1, **content}, ensure_ascii=False), name)


def run(content, *words, status=(0,)):
    """The result, without the figures that depend on the machine."""
    result = json.loads(rocelab("run", scenario(content), "--json", *words, status=status).stdout)
    del result["cost"]
    return result


def records(path, kind=None):
    lines = [json.loads(line) for line in (SCRATCH / path).read_text().splitlines()]
    return [line for line in lines if kind in (None, line["type"])]


def wait_for(what, attempt, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := attempt()):
        assert time.monotonic() < deadline, f"no {what}"
        time.sleep(0.1)
    return found


def nothing_ran():
    assert not list(SCRATCH.rglob("pwned"))
