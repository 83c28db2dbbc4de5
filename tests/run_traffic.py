#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 400
"""Traffic patterns, changes, commands, and each way in which a run can fail."""

import json
import os
import tempfile

from lib.runs import Skip, main, near, payload_rate, rocelab, run, scenario_file, star, total

DATA = "../shared/data"
PAIR = {"from": "h0", "to": "h1"}
TWO_LEAVES = {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hosts": 8, "rate": "100G"}


def nic(result, host, counter):
    return result["nodes"][host]["nic"]["counters"][counter]


def test_every_operation_size_and_mtu():
    sizes = (1, 3, 255, 256, 257, 4096, 4097, 1_000_003)
    for op in ("write", "read", "send"):
        for mtu in (256, 4096):
            flows = [{**PAIR, "size": size, "start": f"{i}ms"} for i, size in enumerate(sizes)]
            result = run({"topology": star(2), "mtu": mtu, "traffic": [{"op": op, "flows": flows}]},
                         ports=True)
            assert [flow["bytes"] for flow in result["flows"]] == list(sizes)
            assert [flow["start_ns"] for flow in result["flows"]] == [i * 10**6 for i in range(8)]
            assert nic(result, "h0", "sent_data_pkts") == sum(-(-size // mtu) for size in sizes)
            assert nic(result, "h1", "sent_data_pkts") == 0
            for flow in result["flows"]:
                # Each of the four crossings ends on a whole nanosecond.
                assert abs(flow["fct_ns"] - flow["ideal_ns"]) <= 4 + flow["ideal_ns"] / 100, flow


def test_message_sets_the_work_requests():
    for message, count in ((1000, 3000), (1_500_000, 2)):
        result = run({"topology": star(2), "traffic": [
            {**PAIR, "op": "send", "size": 3_000_000, "message": message}]}, ports=True)
        assert nic(result, "h1", "rdma_recvs") == count


def test_wrong_data_fails_the_flow():
    # Changes what is being sent in mid-flow: the regions that a child does not inherit.
    spoil = """
import re, sys
maps = open(f"/proc/{sys.argv[1]}/smaps").read()
with open(f"/proc/{sys.argv[1]}/mem", "r+b", 0) as memory:
    for start, end, flags in re.findall(r"^(\\w+)-(\\w+) [^\\n]* 0 *\\n.*?VmFlags:(.*?)$", maps, re.M | re.S):
        if " dc" in flags:
            memory.seek(int(start, 16))
            memory.write(start[-6:].encode() * ((int(end, 16) - int(start, 16)) // 6))
"""
    result = run({"topology": star(2, "1G"), "traffic": [{**PAIR, "size": "20mb"}], "commands": [
        {"where": "sw0", "start": "20ms", "run": f"/usr/bin/python3 -c '{spoil}' $PPID"}]}, status=1)
    assert "not the data that was sent" in result["flows"][0]["failure"]


def test_all_reduce_waits_for_each_step():
    result = run({"topology": star(8), "traffic": [{"pattern": "all-reduce", "size": "8mb"}]})
    collective, flows = result["jobs"][0], result["flows"]
    assert collective["bytes"] == 2 * 7 * 8 * 2**20
    for i in range(8, len(flows)):
        before = next(f for f in flows[i // 8 * 8 - 8:i // 8 * 8] if f["dst"] == flows[i]["src"])
        assert flows[i]["start_ns"] >= before["start_ns"] + before["fct_ns"]
    near(collective["algbw_bps"], 8 * 2**20 * 8e9 / collective["duration_ns"], 0.01)
    near(collective["busbw_bps"], payload_rate(100e9), 3)


def test_poisson_offers_its_load_on_many_connections():
    result = run({"topology": star(8), "traffic": [
        {"pattern": "poisson", "load": "10%", "size": 10_000, "duration": "6ms"}]})
    summary = result["summary"]
    assert summary["flow_count"] > 5000 and summary["unfinished"] == 0
    near(summary["goodput_bps"], 8 * 10e9, 5)
    near(summary["slowdown"]["p50"], 1, 1)
    assert 1.2 < summary["slowdown"]["max"] < 10


def test_timed_flows_end_on_time():
    result = run({"topology": star(5), "cc": "none",
                  "traffic": [{"pattern": "incast", "duration": "10ms"}]})
    for flow in result["flows"]:
        near(flow["fct_ns"], 10e6, 5)
    near(result["summary"]["goodput_bps"], payload_rate(100e9), 1)


def test_udp_is_paced_and_may_be_lost():
    def incast(rate):
        return run({"topology": star(3), "mtu": 1024, "traffic": [
            {"pattern": "incast", "op": "udp", "rate": rate, "duration": "4ms"}]})

    light, heavy = incast("20G"), incast("80G")
    near(light["summary"]["goodput_bps"], 40e9 * 1024 / 1090, 1)
    assert light["jobs"][0]["lost_bytes"] == light["summary"]["drops"] == 0
    assert heavy["jobs"][0]["lost_bytes"] == 1024 * heavy["summary"]["drops"] > 0
    assert heavy["summary"]["pfc_xoff"] == heavy["summary"]["lossless_drops"] == 0


def test_ecmp_does_not_polarise():
    result = run({"topology": {"kind": "fat-tree", "k": 4},
                  "traffic": [{"pattern": "all-to-all", "size": 4096}]}, ports=True)
    for name, node in result["nodes"].items():
        assert all(total(port, "packets") for port in node["ports"]), f"{name} has an idle port"


def test_a_change_takes_effect_on_time():
    result = run({"topology": star(2), "cc": "none", "traffic": [{**PAIR, "size": "32mb"}],
                  "changes": [{"at": "1ms", "where": "sw0:swp2", "rate": "25G"}]})
    left = 32 * 2**23 - payload_rate(100e9) * 1e-3
    near(result["flows"][0]["fct_ns"], 1e6 + left / payload_rate(25e9) * 1e9, 1)


def test_routes_follow_a_link_down_and_up():
    def uplink_packets(*changes):
        result = run({"topology": TWO_LEAVES, "changes": list(changes), "traffic": [
            {"pattern": "all-to-all", "size": 4096, "start": "5ms"}]}, ports=True)
        assert result["summary"]["drops"] == 0
        return [total(port, "packets") for port in result["nodes"]["leaf1"]["ports"][4:]]

    down = {"at": "1ms", "where": "leaf0:swp5", "link": "down"}
    assert uplink_packets(down)[0] == 0
    assert uplink_packets(down, {**down, "at": "2ms", "link": "up"}) == uplink_packets()


def test_a_flow_survives_a_flap_but_not_a_cut():
    down = {"at": "100us", "where": "sw0:swp2", "link": "down"}
    scenario = {"topology": star(2), "traffic": [{**PAIR, "size": "8mb"}], "changes": [down]}
    result = run(scenario, status=1)
    assert "h0 to h1" in result["failures"][0] and "retry" in result["failures"][0]
    scenario["changes"].append({**down, "at": "1ms", "link": "up"})
    assert run(scenario)["summary"]["retransmits"] > 0


def test_a_small_mtu_fails_only_large_messages():
    scenario = {"topology": {"kind": "dumbbell", "hosts": 2},
                "overrides": [{"where": "sw0:swp2", "link-mtu": 1500}],
                "traffic": [{**PAIR, "size": "64kb"}]}
    assert run(scenario, status=1)["flows"][0]["status"] == "failed"
    run(scenario, "traffic.0.size=512")
    run(scenario, "mtu=1024")


def test_a_deadlock_fails_the_run():
    scenario = {"topology": {"kind": "ring", "switches": 3, "rate": "10G"}, "routing": "clockwise",
                "cc": "none", "watchdog": "off", "nic": {"tx_window": 2**30},
                "traffic": [{"pattern": "permutation", "shift": 2, "size": "20mb",
                             "message": "2mb"}]}
    for timeout in (14, 31):
        result = run(scenario, f"qp-timeout={timeout}", status=1)
        assert result["summary"]["unfinished"] == 3 and result["summary"]["drops"] == 0
    assert "deadlocked" in result["failures"][0]
    run(scenario, "routing=shortest")


def test_slow_is_not_stuck():
    run({"topology": star(2), "traffic": [{**PAIR, "op": "udp", "rate": "2k", "size": 10_000}]})
    run({"topology": star(2), "qp-timeout": 31, "cc": "none", "watchdog": "off",
         "traffic": [{**PAIR, "size": "2mb"}],
         "changes": [{"at": "1us", "where": "sw0:swp2", "rate": "500k"}]})


def test_the_timeout_fails_the_run():
    result = run("incast", "timeout=1ms", status=1)
    assert "timeout" in result["failures"][0] and result["summary"]["duration_ns"] == 10**6


def test_commands_know_their_node():
    def command(line, **more):
        return {"topology": star(2), "commands": [{"where": "h1", "run": line, **more}]}

    output = run(command("echo $ROCELAB_NODE $ROCELAB_DEVICE; ls /sys/class/infiniband; "
                         "getent hosts h1; echo $ROCELAB_ADDRESS"))["commands"][0]["output"].split()
    assert output[:3] == ["h1", "rxe1", "rxe1"] and output[3] == output[-1]
    assert "status 5" in run(command("exit 5"), status=1)["failures"][0]
    assert "had not ended" in run(command("sleep infinity"), status=1)["failures"][-1]
    assert run(command("sleep infinity", background=True))["commands"][0]["status"] is None


def test_assertions_and_exit_statuses():
    small = ("run", "incast", "--set", "traffic.0.size=64kb")
    assert "ok " in rocelab(*small, "--assert", "jobs.incast.bytes == 524288").stdout
    assert "FAILED" in rocelab(*small, "--assert", "drops > 0", status=1).stdout
    assert "dorps" in rocelab(*small, "--assert", "dorps == 0", status=2).stderr
    assert "qemu" in rocelab(*small, "--engine", "qemu", status=2).stderr
    assert "pool" in rocelab(*small, "--set", "switch.pool=10kb", status=2).stderr
    assert "/proc/x" in rocelab(*small, "--out", "/proc/x", status=2).stderr


def test_out_can_be_run_again():
    with tempfile.TemporaryDirectory() as out:
        printed = json.loads(rocelab("run", "storage", "--set", "seed=3", "--json", "--out",
                                     out).stdout)
        with open(f"{out}/result.json") as file:
            assert json.load(file) == printed and printed["version"] == 1
        assert run(f"{out}/scenario.yaml")["flows"] == printed["flows"]


def test_hostile_names_stay_text():
    names = ["$(touch x); \"a\"", "../é %s"]
    scenario = {"topology": {"hosts": names, "switches": ["s"],
                             "links": [[name, "s"] for name in names]},
                "traffic": [{"pattern": "permutation", "size": 4096}]}
    assert [flow["src"] for flow in run(scenario, ports=True)["flows"]] == names
    with tempfile.TemporaryDirectory() as directory:
        assert " > ".join(names) in rocelab("run", scenario_file(scenario, directory)).stdout


def test_a_terminal_is_sent_no_control_characters():
    name = "a\033]0;x\007"
    scenario = {"name": name, "topology": star(2), "traffic": [{**PAIR, "size": 1}],
                "variants": {name: "seed=2"}, "assert": ["drops > 0"]}
    with tempfile.TemporaryDirectory() as directory:
        done = rocelab("run", scenario_file(scenario, directory), status=1)
        scenario["traffic"][0]["name"] = name
        refused = rocelab("run", scenario_file(scenario, directory), status=2)
    for text in done.stdout, done.stderr, refused.stderr:
        assert "]0;x" in text and text.replace("\n", "").isprintable(), text


def test_ns3_files_in_and_out():
    if not os.path.isdir(DATA):
        raise Skip(f"no {DATA}")
    with tempfile.TemporaryDirectory() as directory:
        with open(f"{directory}/flows.txt", "w") as file:
            file.write("2\n2 1 3 100 2000000 2\n3 1 3 100 1000000 2.001\n")
        rocelab("run", "--topology", f"{DATA}/ns3-topology/hpcc-topology.txt", "--flows",
                f"{directory}/flows.txt", "--config", f"{DATA}/ns3-config/hpcc-config.txt",
                "--set", "cc=dcqcn", "--fct", f"{directory}/fct.txt")
        with open(f"{directory}/fct.txt") as file:
            rows = [line.split() for line in file]
    assert [row[:6] for row in rows] == [
        ["0b000201", "0b000101", "10000", "100", "2000000", "2000000000"],
        ["0b000301", "0b000101", "10000", "100", "1000000", "2001000000"]]
    for row in rows:
        near(int(row[7]), int(row[4]) * 8e9 / payload_rate(100e9, 1024) + 4000, 1)
        assert int(row[6]) >= int(row[7]) - 4


def test_a_run_without_traffic_says_so():
    assert any("nothing was sent" in text for text in run({"topology": star(2)})["notes"])


main(globals())
