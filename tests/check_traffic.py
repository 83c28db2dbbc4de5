#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 300
"""What check and import say, put to the test with traffic in the sim engine."""

import json
import random

from lib.files import SCRATCH, data, has, rocelab, same, save, sets
from lib.runs import main


def run(*args):
    return json.loads(rocelab("run", "--json", *args, status=(0, 1)).stdout)


def findings(path):
    return json.loads(rocelab("check", "--json", path, status=(0, 1)).stdout)["findings"]


def random_fabric(rng):
    topology = rng.choice([{"kind": "star", "hosts": 7}, {"kind": "dumbbell", "hosts": 8},
                           {"kind": "leaf-spine", "leaves": 3, "spines": 2, "hosts": 9}])
    topology.update(rate=rng.choice(["25G", "100G", "400G"]), cable=rng.choice(["2m", "50m", "300m"]))
    threshold = rng.choice([{"xoff": rng.randint(30_000, 200_000)}, {"alpha": rng.choice([1 / 64, 1 / 8, 1])}])
    return {"topology": topology, "mtu": rng.choice([1024, 4096]), "seed": rng.randrange(1000),
            "switch": {"pool": rng.choice(["2mb", "4mb", "8mb"]),
                       "watchdog": {"detect": rng.choice(["100us", "1ms", "10ms"])},
                       "prio": {"3": {**threshold, "headroom": 0, "ecn": {"min": "8kb", "max": "20kb"}}}},
            "traffic": {"pattern": "incast", "size": "512kb"}}


def test_a_fabric_that_passes_drops_nothing_and_one_without_headroom_does():
    rng = random.Random(1)
    passed = 0
    while passed < 8:
        scenario = random_fabric(rng)
        without = save(json.dumps(scenario), "without")
        # Exactly what check asks for, and no more.
        needed = next(f for f in findings(without) if f["kind"] == "short-headroom")["fix"].split()[-1]
        scenario["switch"]["prio"]["3"]["headroom"] = needed
        path = save(json.dumps(scenario))
        if findings(path):
            continue
        passed += 1
        # With the senders' own control off, the buffers get the worst of it.
        got = run(path, *sets("cc=none"))["summary"]
        assert got["drops"] == 0 and got["pfc_xoff"] > 0, (scenario, got)
        if passed == 1:
            assert run(without, *sets("cc=none"))["summary"]["drops"] > 0, scenario


def test_a_real_sonic_switch_is_lossless_on_its_own_priorities_and_not_on_dscp_26():
    dell = [data("sonic-config/dell-s6000-config_db.json"), *sets("cc=none", "traffic.size=1mb", "traffic.senders=27")]
    got = run(*dell)["summary"]
    assert got["drops"] == 0 and got["pfc_xoff"] > 0, got
    got = run(*dell, *sets("traffic.dscp=26"))["summary"]
    assert got["drops"] > 0 and got["pfc_xoff"] == 0, got


def test_ns3_files_run_and_give_ns3_completion_times():
    topology = save("4 1 3\n0\n0 1 40Gbps 0.001ms 0\n0 2 40Gbps 0.001ms 0\n0 3 40Gbps 0.001ms 0\n", "t")
    for config in ("hpcc-config.txt", "simai.conf", "ns3-rdma-config.txt"):
        files = ["--topology", topology, "--config", data("ns3-config/" + config), *sets("cc=dcqcn")]
        if config != "ns3-rdma-config.txt":
            files[1] = save(topology.read_text().replace("40G", "100G"), "t100")
        run(*files, "--flows", save("2\n2 1 3 77 50000 2\n2 1 4 77 9000 2.001\n"), "--out", "out")
        rows = [line.split() for line in (SCRATCH / "out/fct.txt").read_text().splitlines()]
        same([row[:6] for row in rows], [["0b000201", "0b000101", "10000", "77", "50000", "2000000000"],
                                         ["0b000201", "0b000101", "10001", "77", "9000", "2001000000"]])
    run("--topology", topology, "--flows", save("1\n3 1 3 50000 0\n"), "--out", "out")
    has((SCRATCH / "out/fct.txt").read_text(), "3 1 10000 100 50000 0 ")


main(globals())
