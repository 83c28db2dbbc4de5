#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""rocelab import: each foreign format, on small files of our own and on real ones."""

import json
import random
import re
import subprocess

from lib.files import (as_users_save, data, has, qdisc, refused, rocelab, same, save, script,
                       sets, summary)
from lib.runs import main
from lib.samples import CLAB, CONFIG, DOT, FLOWS, SAMPLES, SIZES, SONIC, TABLE, TOPOLOGY

REAL = {
    "containerlab/clos01.clab.yml": dict(hosts=2, switches=3, links=4),
    "containerlab/frr01.clab.yml": dict(hosts=3, switches=3, links=6),
    "containerlab/srl-telemetry.clab.yml": dict(hosts=3, switches=5, links=9),
    "topology-dot/3switch_circular.dot": dict(hosts=0, switches=3, links=3),
    "topology-dot/cumulus-poc.dot": dict(hosts=9, switches=9, links=35),
    "topology-dot/ptm-sample.dot": dict(hosts=0, switches=2, links=4),
    "ns3-topology/conweave-fat_k4_100G_OS2.txt": dict(hosts=32, switches=20, links=64),
    "ns3-topology/hpcc-fat.txt": dict(hosts=320, switches=56, links=480),
    "ns3-topology/hpcc-topology.txt": dict(hosts=65, switches=1, links=65),
    "ns3-topology/ns3-rdma-topology.txt": dict(hosts=3, switches=1, links=3),
    "ns3-flows/hpcc-flow.txt": dict(flows=2, flow_bytes=2 * 200_000_000),
    "ns3-flows/ns3-rdma-flow.txt": dict(flows=2, flow_bytes=2 * 10_000_000 * 1000),
    "ns3-config/hpcc-config.txt": dict(format="ns3-config"),
    "ns3-config/ns3-rdma-config.txt": dict(format="ns3-config"),
    "ns3-config/simai.conf": dict(format="ns3-config"),
    "flow-cdf/AliStorage2019.txt": dict(points=9),
    "flow-cdf/GoogleRPC2008.txt": dict(points=120),
    "pg-profile/arista-7050cx3.ini": dict(rows=6),
    "pg-profile/marvell-dbmvtx9180.ini": dict(rows=24),
    "pg-profile/mellanox-msn2700.ini": dict(rows=15),
    "pg-profile/nokia-ixr7250e.ini": dict(rows=15),
    "sonic-config/buffers-mellanox2410-dynamic.json": dict(lossless_prios=[3, 4], ports=56),
    "sonic-config/dell-s6000-config_db.json": dict(lossless_prios=[3, 4], ports=28),
    "sonic-config/flat-keys-pfcwd-config_db.json": dict(lossless_prios=[3, 4], ports=6),
    "sonic-config/old-references-config_db.json": dict(lossless_prios=[3, 4], ports=66),
    "sonic-config/qos-mellanox4600c-c64.json": dict(lossless_prios=[2, 3, 4, 6], ports=28),
}


def test_real_files_have_the_right_counts_and_read_back():
    for name, wanted in REAL.items():
        got = summary(data(name))
        same((name, {key: got[key] for key in wanted}), (name, wanted))
        same(script(save(rocelab("import", data(name)).stdout)), script(data(name)))
        rocelab("check", data(name), status=(0, 1))


def test_real_values():
    dell = script(data("sonic-config/dell-s6000-config_db.json"))
    has(qdisc(dell, "sw0", "Ethernet112"), " rate 40gbit delay 200ns ", " 3:3 4:4 5:2 ", " 26:1 ",
        " 3:on 4:on ", " alpha 0.125 weight 15 ecn min 1mb max 2mb probability 0.05 ", " watchdog off ")
    old = script(data("sonic-config/old-references-config_db.json"))
    has(qdisc(old, "sw0", "Ethernet0"), " xon 2288 xon-offset 2288 headroom 177632 reserved 1248 ",
        " shared-headroom 7847424 ")
    has(qdisc(script(data("pg-profile/nokia-ixr7250e.ini")), "sw0", "swp15"),
        " rate 400gbit delay 600us ", f" headroom {79900672 // 1024}kb ", " alpha 0.03125 ")
    for name in ("flow-cdf/AliStorage2019.txt", "flow-cdf/GoogleRPC2008.txt"):
        points = [tuple(map(float, line.split())) for line in data(name).read_text().splitlines()]
        mean = sum((a + b) / 2 * (q - p) / 100 for (a, p), (b, q) in zip(points, points[1:]))
        assert abs(summary(data(name))["mean_bytes"] - mean) < 0.001


def test_real_configurations_have_each_key_used_or_named():
    used = re.compile("ENABLE_QCN|USE_DYNAMIC|FLOW_LEVEL|PACKET_LEVEL|CC_MODE|ALPHA_RES|RATE_|CLAMP|RP_T|"
                      ".*_GAIN|FAST_REC|MIN_RATE|ERROR_RATE|L2_BACK|L2_WAIT|HAS_WIN|GLOBAL_T|ACK_HIGH|"
                      "LINK_DOWN|[KP]M(IN|AX)|BUFFER_SIZE|SEND_IN|CNP_INT|NP_SAMP|BYTE_COUNTER")
    for name in ("hpcc-config.txt", "ns3-rdma-config.txt", "simai.conf"):
        path = data("ns3-config/" + name)
        notes = " ".join(summary(path)["notes"])
        keys = [line.split()[0] for line in path.read_text().splitlines() if line.strip()]
        same([key for key in keys if key not in notes and not used.match(key)], [])


def test_ns3_files_together():
    files = ["--topology", save(TOPOLOGY, "t"), "--flows", save(FLOWS, "f"), "--config", save(CONFIG, "c")]
    text, done = script(*files), rocelab("import", *files)
    has(qdisc(text, "sw0", "swp1"), " rate 40gbit delay 1us ", " pool 9mb ",
        " prio 3 alpha 0.125 ecn min 100000 max 400000 probability 0.2 ")
    has(qdisc(text, "sw0", "swp3"), " rate 100gbit delay 500ns ", " loss 0.001 ",
        " prio 3 alpha 0.5 ecn min 400000 max 1600000 probability 0.5 ")
    # Two links of 1 us, both ways, and 200 ns to send a packet on each, at 5 bytes a nanosecond.
    has(text, "/dce_tcp_g 1020\n", "/rpg_time_reset 300\n", "/rpg_ai_rate 40\n", "/tx_window 22000\n")
    has(done.stdout, "mtu: 1024", "h3 h2 7000 2000001us 100", "{at: 2000005us, where: 'sw0:swp2', link: down}")
    has(done.stderr, "c:2: PACKET_PAYLOAD_SIZE 1000", "not honoured: NO_SUCH_KEY")


def test_ns3_configuration_finds_its_files():
    save(TOPOLOGY, "mix/topology.txt")
    save(FLOWS, "mix/flow.txt")
    got = summary(save("TOPOLOGY_FILE mix/topology.txt\nFLOW_FILE mix/flow.txt\n", "mix/config.txt"))
    same((got["hosts"], got["flow_bytes"]), (3, 12000))


def test_a_run_with_another_algorithm_must_be_asked_for():
    config = save("CC_MODE 3\n", "c")
    has(rocelab("run", "--config", config, status=(2,)).stderr, "c:1: CC_MODE 3", "--set cc=dcqcn")
    has(summary(config, *sets("cc=dcqcn"))["notes"][-1], "CC_MODE 3 gives way")
    has(rocelab("run", save("TOPOLOGY_FILE gone.txt\n"), status=(2,)).stderr, "gone.txt", "--topology")


def test_ns3_dialects():
    has(rocelab("import", save("1\n1 2 3 5000 2.5\n")).stdout, "h1 h2 5000 2500ms", "fct-format: conweave")
    has(rocelab("import", save("1\n1 2 3 70 2.0 9.5\n")).stdout, "size: 70000, start: 2s, duration: 7500ms")
    has(qdisc(script(save("1\n1 0 4 100 70 2\n")), "sw0", "swp1"), " dscp-prio 34:4 prio-pfc 4:on ")
    has(script(save("ENABLE_PFC 0\nENABLE_IRN 1\n")), " 3:off ", "/recovery selective")
    simai = ("4 2 1 1 4 A100\n2 3\n0 2 2400Gbps 25ns 0\n1 2 2400Gbps 25ns 0\n"
             "0 3 400Gbps 500ns 0\n1 3 400Gbps 500ns 0\n")
    has(qdisc(script(save(simai)), "h0", "eth0"), " rate 400gbit ")
    has(" ".join(summary(save(simai))["notes"]), "NVSwitches")


def test_distributions():
    for text in (SIZES, "bytes,percent\n0,0\n1000,50\n3000,100\n", "0 0\n1e3 0.5\n3000 1\n",
                 "Web search\n\n0 0%\n1000 50%\n3000 100%"):
        same(summary(save(text))["mean_bytes"], 1250)
    same(summary(save("1000 50\n3000 100\n"))["mean_bytes"], 1500)


def test_sonic_spellings_agree():
    wanted = script(save(json.dumps(SONIC)))
    has(qdisc(wanted, "sw0", "Ethernet0"), " dscp-prio 26:4 ", " 3:off 4:on ",
        " prio 4 xon 9000 headroom 60000 reserved 10000 alpha 0.25 strict"
        " ecn min 1000 max 5000 probability 0.07 ", " watchdog detect 400ms restore 900ms action forward ")
    has(qdisc(wanted, "sw0", "Ethernet4"), " delay 200ns ", " watchdog off ")
    flat = {f"{table}|{key}": row for table, rows in SONIC.items() for key, row in rows.items()}
    same(script(save(json.dumps(flat))), wanted)
    old = json.dumps(SONIC).replace(': "P"', ': "[BUFFER_PROFILE|P]"').replace(': "M"', ': "[DSCP_TO_TC_MAP|M]"')
    same(script(save(old)), wanted)
    same(script(save(re.sub(r': "(-?\d+)"', r": \1", json.dumps(SONIC)))), wanted)


def test_switch_settings_go_on_any_topology():
    text = script("permutation", "--config", save(json.dumps(SONIC)))
    has(qdisc(text, "spine3", "swp2"), " dscp-prio 26:4 ", " headroom 60000 ")
    has(qdisc(text, "h7", "eth0"), " dscp-prio 26:4 ", " 4:on ")
    has(qdisc(script("permutation", "--config", save(TABLE)), "leaf0", "swp1"),
        " prio 3 xon 19kb headroom 30kb reserved 19kb alpha 1 ")
    has(summary("incast", "--config", save(TABLE))["notes"][0], "no row", "sw0:swp1")


def test_set_wins_over_what_is_imported():
    text = script(save(json.dumps(SONIC)), *sets("switch.prio.4.headroom=0", "nic.prio-pfc=5:on"))
    has(qdisc(text, "sw0", "Ethernet4"), " headroom 0 ")
    has(qdisc(text, "h1", "eth0"), " 5:on ")
    has(qdisc(script(save(CONFIG.replace("LINK_DOWN", "#")), *sets("Topology.rate=40G")), "sw0", "swp1"),
        " ecn min 100000 ")
    has(qdisc(script(save(TOPOLOGY), *sets("topology.cable=1m")), "h1", "eth0"), " delay 5ns ")


def test_containerlab_and_dot():
    got = summary(save(CLAB))
    same((got["hosts"], got["switches"], got["links"]), (2, 1, 2))
    has(got["notes"][0], "file:11: ", "leaves the lab")
    has(summary(save(CLAB.replace("    b:", "    b:\n    client: {kind: linxu}")))["notes"][0], "as a switch")
    has(script(save(CLAB)), "name eth1 netns a address 02:00:0a:00:00:03 mtu 9000")
    same(qdisc(script(save(DOT)), "s", "swp7"), " rate 25gbit delay 200ns ")


def test_ns3_defaults():
    has(script(save("CC_MODE 1\n")), "/tx_window 3250\n")
    for text in ("CC_MODE 1\nHAS_WIN 0\n", "ENABLE_QCN 1\nCNP_INTERVAL 50\n"):
        has(script(save(text)), f"/tx_window {1 << 30}\n")
    has(qdisc(script(save("CC_MODE 1\n")), "sw0", "swp1"), " watchdog off ")


def test_set_turns_on_the_watchdog_that_ns3_lacks():
    has(qdisc(script(save("CC_MODE 1\n"), *sets("switch.watchdog.detect=5ms")), "sw0", "swp1"),
        " watchdog detect 5ms action drop ")


def test_a_links_own_error_rate_wins():
    config = ["--config", save("CC_MODE 1\nERROR_RATE_PER_LINK 0.5\n", "c")]
    same(re.findall(r"^tc -n h.* loss (\S+)", script(save(TOPOLOGY), *config), re.M), ["0.5", "0.5", "0.001"])
    same(set(re.findall(r" loss (\S+)", script(save(TOPOLOGY.replace("ms 0", "ms 0.001")), *config))), {"0.001"})


def sonic_with(table, key, **fields):
    return json.dumps({**SONIC, table: {key: {**SONIC.get(table, {}).get(key, {}), **fields}}}, indent=1)


def test_sonic_marks_by_its_own_thresholds():
    own = sonic_with("WRED_PROFILE", "W", ecn_green_min_threshold="300", ecn_green_mark_probability="50")
    has(qdisc(script(save(own)), "sw0", "Ethernet0"), " ecn min 300 max 5000 probability 0.5 ")


def test_sonic_size_without_headroom_in_it():
    has(qdisc(script(save("25000 5m 19456 19456 16384 0\n")), "sw0", "swp1"), " headroom 16kb reserved 19kb ")


def test_sonic_watchdog_fields():
    unwatched = sonic_with("PORT_QOS_MAP", "Ethernet0,Ethernet4", pfcwd_sw_enable="3")
    has(" ".join(summary(save(unwatched))["notes"]), "pfcwd_sw_enable")
    text = sonic_with("PFC_WD", "Ethernet0", action="dorp")
    refused(text, text[:text.index("dorp")].count("\n") + 1, "drop, forward or alert")


def test_sonic_default_threshold():
    def dynamic(threshold):
        text = sonic_with("DEFAULT_LOSSLESS_BUFFER_PARAMETER", "AZURE", default_dynamic_th=threshold)
        return text.replace('"profile": "P"', '"profile": "NULL"')

    has(qdisc(script(save(dynamic("-1"))), "sw0", "Ethernet0"), " prio 4 alpha 0.5 ")
    refused(dynamic("9"), dynamic("9").count("\n") - 2, "from -8 to 7")


def test_containerlab_groups():
    twins = CLAB.replace("  nodes:", "  groups: {a_b: {kind: linux}, A-b: {kind: ceos}}\n  nodes:")
    same(summary(save(twins.replace("    b:", "    b: {group: A-b}")))["switches"], 2)


def test_containerlab_kind_gives_a_group():
    lab = CLAB.replace("  nodes:", "  kinds: {linux: {group: leaf}}\n  nodes:")
    same(summary(save(lab))["switches"], 2)


def test_dot_files_are_read_to_their_end():
    two = save(DOT + "graph { x -- y }\n", "two.dot")
    has(summary(two)["notes"][0], "first of the file's 2 graphs")
    same(summary(two)["links"], 2)


def test_dot_compass_points_are_not_port_names():
    wiring = "graph {{ h1{} -- sw:swp1{}; h2 -- sw:swp2{} }}"
    same(script(save(wiring.format(":n", ":se", ":_"))), script(save(wiring.format("", "", ""))))


def test_dot_errors_have_a_line():
    refused(DOT.replace("25G", "fast"), 2, "a rate")
    refused(DOT + "c -- s\n", 5, "not valid DOT")


def test_small_files_cannot_ask_for_much_work():
    rows = json.dumps({"QUEUE": {",".join(["p"] * 4000) + "|0-63": {"x": [1] * 100000}}})
    has(rocelab("import", save(rows), status=(2,), timeout=20).stderr, "file:1: ", "262144 rows")
    refused("CC_MODE 1\n" * 110000, 104858, "limit of 1 MiB")
    refused("graph { a -- b }" + " " * (16 << 20), 1, "limit of 16 MiB")
    refused("{}" + " " * (16 << 20), 1, "limit of 16 MiB")


def test_dot_export_reads_back():
    options = sets("topology.parallel=2", "topology.cable=10m", "topology.uplink-rate=400G")
    drawn = save(rocelab("import", "--to", "dot", "permutation", *options).stdout)
    same(sorted(re.findall("^tc .*", script(drawn), re.M)),
         sorted(re.findall("^tc .*", script("permutation", *options), re.M)))


def test_exported_script_passes_shellcheck():
    subprocess.run(["shellcheck", save(script(save(json.dumps(SONIC))), "fabric.sh")], check=True)


def test_files_as_users_save_them():
    for sample in SAMPLES + [CLAB]:
        wanted = rocelab("import", save(sample)).stdout
        for text in as_users_save(sample, tabs=sample != CLAB):
            same(rocelab("import", save(text)).stdout, wanted)


def test_errors_name_the_line_and_the_cause():
    sonic = json.dumps(SONIC, indent=1)
    for text, line, part in [
            (TOPOLOGY.replace("4 1 3", "4 1 4"), 5, "after 3 of the 4"),
            (TOPOLOGY[:-10], 5, "a link is"),
            (TOPOLOGY.replace("0 2 40", "0 9 40"), 4, "from 0 to 3"),
            (TOPOLOGY.replace("0 2 40Gbps", "0 2 fast"), 4, "a rate"),
            ("99999999 1 3\n", 1, "nodes"),
            (FLOWS.replace("2\n", "3\n", 1), 3, "after 2 of the 3"),
            (FLOWS.replace(" 100 7000", " 7000"), 3, "5 columns"),
            ("999999999\n", 1, "number of flows"),
            (SIZES.replace("3000 100\n", ""), 2, "100 percent"),
            (SIZES.replace("3000", "300"), 3, "never decrease"),
            (SIZES.replace("50", "50,5"), 2, "a point"),
            (CONFIG.replace("300", "soon"), 4, "RP_TIMER"),
            (CONFIG.replace("KMIN_MAP 2", "KMIN_MAP 3"), 9, "3 pairs"),
            (TABLE.replace("-3", "-9"), 3, "from -8 to 7"),
            (TABLE[:-10], 3, "a row is"),
            (DOT[:-2], 4, "not valid DOT"),
            ("graph g " + "{" * 100000, 1, "nested deeper"),
            ("graph { {%s} -- {%s} }" % tuple(" ".join(f"{s}{i}" for i in range(5000)) for s in "ab"), 1, "limit"),
            (CLAB.replace('"a:eth1"', '"z:eth1"'), 7, 'no node "z"'),
            (sonic[:200], sonic[:200].count("\n") + 1, "not valid JSON"),
            (sonic.replace('"60000"', '"lots"'), sonic[:sonic.index("60000")].count("\n") + 1, "xoff"),
            ('{"PORT": ' + "[" * 100000, 1, "depth"),
            ('{"name": "package"}', 1, "config_db.json")]:
        refused(text, line, part)
    has(rocelab("import", "--topology", save(FLOWS), status=(2,)).stderr, "expected a topology", "ns3-flows")


def test_damaged_files_never_crash():
    rng = random.Random(1)
    for sample in SAMPLES + [CLAB]:
        words = re.findall(r"[\w.-]+|\W", sample)
        for _ in range(20):
            damaged = list(words)
            damaged[rng.randrange(len(words))] = rng.choice([rng.choice(words), "", "0", "-1", "1e30"])
            rocelab("check", save("".join(damaged)), status=(0, 1, 2))
            rocelab("check", save(sample[:rng.randrange(len(sample))]), status=(0, 1, 2))


main(globals())
