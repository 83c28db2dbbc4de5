#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""How "rocelab why" reads a stored run, and what it does not look at."""

import json
import pathlib
import re
import shutil
import tempfile

from lib.diagnosis import first, why
from lib.runs import main, rocelab, scenario_file

scratch = tempfile.TemporaryDirectory()
HOSTILE = "$(touch pwned) 'x'"
SCENARIO = {
    "topology": {"hosts": [HOSTILE, "b"], "switches": ["s;id"], "rate": "25G",
                 "links": [[HOSTILE, "s;id"], ["b", "s;id"]]},
    "watchdog": "off",
    "traffic": [{"from": "b", "to": HOSTILE, "size": "1mb"}],
}
original = pathlib.Path(scratch.name, "original")
rocelab("run", scenario_file({**SCENARIO, "faults": [{"kind": "stuck-nic", "where": HOSTILE}]},
                             scratch.name), "--out", original, status=1)
TEXT = (original / "fabric.json").read_text()


def with_fabric(text):
    directory = pathlib.Path(tempfile.mkdtemp(dir=scratch.name))
    shutil.copy(original / "scenario.yaml", directory)
    (directory / "fabric.json").write_bytes(text.encode())
    return directory


def refused(text, pattern):
    assert text != TEXT
    done = rocelab("why", with_fabric(text), status=2)
    assert re.search(pattern, done.stderr) and not done.stdout, done.stderr


def test_a_run_that_failed_is_diagnosed():
    first(why(original), "storm", f"{HOSTILE}:eth0")


def test_text_has_the_pause_tree():
    text = rocelab("why", original, status=1).stdout
    assert re.search(r"\n  <- s;id:swp1 paused .*\n    <- b:eth0 paused ", text), text


def test_names_stay_out_of_fixes():
    fix = why(original)[0]["fix"]
    assert "rocelab exec node2 --" in fix and "touch" not in fix and ";" not in fix, fix


def test_the_injected_fault_is_not_read():
    hidden, n = re.subn(r'"rx_rate":0,', "", TEXT)
    assert n == 1
    directory = with_fabric(hidden.replace('"loss":0', '"loss":500000000'))
    shutil.copy(scenario_file(SCENARIO, scratch.name), directory / "scenario.yaml")
    assert why(directory) == why(original)


def test_only_a_gid_index_that_is_known_is_suggested():
    nodes = json.loads(TEXT)["nodes"]
    for node in nodes:
        for counters in (prio for port in node["ports"] for prio in port["counters"]):
            counters.update(dict.fromkeys(counters, 0))
        node.get("nic", {})["counters"] = {}
    nic = nodes[1]["nic"]
    nic.update(gid_index=7, counters={"retry_exceeded_err": 1})

    def fix():
        directory = with_fabric(json.dumps({"version": 1, "nodes": nodes}))
        return first(why(directory), "retry-exceeded", "b:eth0")["fix"]

    assert fix().endswith("b uses GID index 7")
    del nic["gid_index"]
    assert fix().endswith("b has a GID for its IPv4 address")


def test_saved_again_it_reads_the_same():
    for text in ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), json.dumps(json.loads(TEXT), indent="\t"),
                 json.dumps({"later_key": {"a": 1}, **json.loads(TEXT)}, sort_keys=True),
                 TEXT.replace('"mtu":', '"later_key":[1],"mtu":')]:
        assert why(with_fabric(text)) == why(original)


def test_damage_is_refused_with_its_line():
    refused("", r"fabric.json:1: .*must be an object")
    refused(TEXT.replace('"version":1', '"version":2'), r"fabric.json:1: this is version 2")
    refused(TEXT[:len(TEXT) * 3 // 4], r"fabric.json:4: ")
    refused(TEXT.rstrip()[:-1], r"cut short")
    refused(TEXT.replace('"version":1,', ""), r'with "version" and')
    refused(TEXT + "{}", r"text follows")
    refused(TEXT.replace('"name":"b"', '"name":"c"'), r'fabric.json:3: "b" should come next')
    refused(TEXT.replace('"pause_rx":0', '"pause_rx":-1', 1), r'fabric.json:2: "pause_rx" must be')
    refused(TEXT.replace('"paused_ns":', '"paused_ms":'), r'"paused_ns" must be')
    refused(TEXT.replace('"dscp_prio":[0', '"dscp_prio":[8'), r'"dscp_prio" must be .* to 7')
    refused(re.sub(r'"rate":\d+', '"rate":0', TEXT), r"rate 0 is not in")
    refused('{"version":1,"nodes":[' + "[" * 100000, r"fabric.json:1: .*depth")


def test_bad_command_lines():
    for words, message in [([], "why takes"), ([original, "--live"], "why takes"),
                           ([scratch.name], "no fabric.json"),
                           ([original, "--interval", "1s"], "needs --live"),
                           (["--live", "--interval", "5"], "must be a time")]:
        assert message in rocelab("why", *words, status=2).stderr


main(globals())
