#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 3600
# turn: alone
"""
Runs each recipe of Documentation/programs.md on each engine that its table names. A recipe checks
its own data. The counters must then show that its packets met congestion, and that none was lost.
"""

import functools
import json
import os
import pathlib
import re
import subprocess

from lib.runs import ROCELAB, main, note, total

PAGE = pathlib.Path("Documentation/programs.md").read_text()
BUILD = pathlib.Path(ROCELAB).parent
PATH = ":".join(map(str, [BUILD, *BUILD.glob("unpacked/*/usr/*bin"), os.environ["PATH"]]))
MARK = "== counters =="


def recipe(heading):
    section = PAGE.split(f"\n## {heading}\n")[1]
    return re.search(r"^```sh\n(.*?)^```", section, re.M | re.S)[1]


def in_guest(engine, script, then):
    """What the script printed, and what the command after it did, as JSON."""
    # On one line, as a server in the background may still be printing.
    report = f'echo "{MARK}$({then} | jq -c .)"'
    done = subprocess.run([ROCELAB, "guest", "--engine", engine, "--timeout", "10m", "--",
                           "bash", "-ec", f"PATH='{PATH}'\n{script}\n{report}"],
                          stdin=subprocess.DEVNULL, capture_output=True, text=True)
    output, _, counters = done.stdout.partition(MARK)
    note(output + done.stderr)
    assert done.returncode == 0, f"exit status {done.returncode}"
    return output, json.loads(counters.splitlines()[0])


def on_the_fabric(heading, engine, options=""):
    fabric = recipe("The fabric").replace("rocelab up", f"rocelab up {options}")
    output, stats = in_guest(engine, fabric + recipe(heading), "rocelab stats --json")
    nodes = {node["name"]: node for node in stats["nodes"]}
    ports = [port for node in nodes.values() for port in node["ports"]]
    figures = {key: sum(total(port, key) for port in ports) for key in ("drops", "pause_tx")}
    # The other two hosts carry the background load.
    for key in ("sent_pkts", "np_ecn_marked_roce_packets", "retransmitted_pkts"):
        figures[key] = sum(nodes[host]["nic"]["counters"][key] for host in ("h0", "h2"))
    note(figures)
    return output, figures


def check_lossless(heading, engine):
    output, figures = on_the_fabric(heading, engine)
    assert figures["sent_pkts"] > 500 and figures["np_ecn_marked_roce_packets"] > 0
    assert figures["drops"] == 0
    assert not re.search(r"\bERROR\b", output)


def check_nvme(heading, engine):
    output, qdiscs = in_guest(engine, recipe(heading), "tc -n sw -s -j qdisc show")
    ports = {port["dev"]: port for port in qdiscs if port["kind"] == "lossless"}
    note({name: port["counters"][3] for name, port in ports.items()})
    assert re.search(r"READ:.* io=4096KiB", output), "fio read nothing back"
    assert ports["swp2"]["counters"][3]["ecn_marked"] > 0
    for port in ports.values():
        assert port["counters"][3]["bytes"] > 4 << 20 and total(port, "drops") == 0


def test_control_a_lossy_fabric_drops_sim():
    lossy = "--set pfc=off --set cc=none --set limit=50kb"
    _, figures = on_the_fabric("libfabric", "sim", lossy)
    assert figures["drops"] > 0 and figures["retransmitted_pkts"] > 0


for name, anchor, engines in re.findall(r"^\| \[(.+)\]\(#(.+)\) \| (.+?) \|", PAGE, re.M):
    for each in engines.split(", "):
        check = check_nvme if anchor == "nvme-over-rdma" else check_lossless
        globals()[f"test_{anchor}_{each}"] = functools.partial(check, name, each)

main(globals())
