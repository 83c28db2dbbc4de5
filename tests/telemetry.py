#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""Telemetry and captures, of runs and of a fabric that is up."""

import json
import os
import pty
import subprocess

from lib.files import ROCELAB, SCRATCH, as_users_save, has, rocelab, same, save
from lib.runs import main
from lib.watching import HOSTILE, INCAST, JOB, NAMES, PAUSING, records, run, scenario

os.environ["ROCELAB_FABRIC"] = f"telemetry-{os.getpid()}"


def total(lines, key):
    return sum(line.get(key, 0) for line in lines)


def sums_agree(path, result):
    summary, queues = result["summary"], records(path, "queue")
    for figure, key in (("pfc_xoff", "pause_tx"), ("ecn_marked",) * 2, ("paused_ns",) * 2):
        same(total(queues, key), summary[figure])
    for figure in ("drops", "pfc_xoff", "ecn_marked", "cnp_sent", "retransmits"):
        same(total(records(path, "fabric"), figure), summary[figure])
    same(total(records(path, "nic"), "np_cnp_sent"), summary["cnp_sent"])
    same(total(records(path, "job"), "bytes"), summary["bytes"])


def tshark(path, *fields):
    words = [word for field in fields for word in ("-e", field)]
    done = subprocess.run(["tshark", "-n", "-r", SCRATCH / path, "-T", "fields", *words],
                          capture_output=True, text=True, check=True)
    return [line.split("\t") for line in done.stdout.splitlines()]


def test_watching_leaves_the_result_as_it_was():
    lossy = {**INCAST, "pfc": "off", "limit": "100kb", "qp-timeout": 5}
    for content in (INCAST, PAUSING, lossy, "storage"):
        plain = run(content)
        same(run(content, "--telemetry", "default"), plain)
        same(run(content, "--out", "fine", "--interval", "7us", "--pcap", "h1"), plain)
        if content != "storage":
            sums_agree("default", plain)
            sums_agree("fine/telemetry.jsonl", plain)


def test_samples_each_microsecond_on_the_jobs_clock():
    late = {**INCAST, "traffic": [{**INCAST["traffic"][0], "start": "2s"}]}
    result = run(late, "--telemetry", "us", "--interval", "1us")
    times = [line["t_ns"] for line in records("us", "fabric")]
    end = max(flow["start_ns"] + flow["fct_ns"] for flow in result["flows"])
    same(times, [*range(2 * 10**9, end + 1, 1000), end])

    deepest = max(line["egress_bytes"] for line in records("us", "queue") if line["node"] == "sw0")
    # Three senders add at most 25 kB to the queue in a microsecond.
    assert 0 <= result["summary"]["queue_peak"] - deepest < 30000, deepest
    rates = [line["rate_bps"] for line in records("us", "qp") if line["node"] == "h1"]
    assert rates[0] == 100e9 and min(rates) < 60e9, rates


def test_a_long_stall_takes_few_samples():
    stuck = {**INCAST, "watchdog": "off", "timeout": "2s", "qp-timeout": 22,
             "faults": [{"kind": "stuck-nic", "where": "h0", "at": "10us"}]}
    result = run(stuck, "--telemetry", "stall", status=(1,))
    samples = records("stall", "fabric")
    assert samples[-1]["t_ns"] == 2 * 10**9 and len(samples) < 300, len(samples)
    sums_agree("stall", result)


def test_a_large_fabric_keeps_its_sums_in_fewer_records():
    large = {"topology": {"kind": "leaf-spine", "leaves": 8, "spines": 2, "hosts": 160},
             "traffic": [{"pattern": "permutation", "size": "256kb"}]}
    result = run(large, "--telemetry", "large")
    first, *_, last = records("large", "fabric")
    assert first["omitted"] > 0 and last["omitted"] == 0
    same(sum(line["t_ns"] == first["t_ns"] for line in records("large", "queue")), 128)
    same(total(records("large", "queue"), "packets"), total(result["priorities"], "packets"))
    sums_agree("large", result)


def test_a_capture_has_every_frame_both_ways():
    result = run(PAUSING, "--out", "pcap", "--pcap", "h1", "--pcap", "sw0:swp2", "--snaplen", 128)
    nodes = json.loads((SCRATCH / "pcap/fabric.json").read_text())["nodes"]
    (port,) = next(node for node in nodes if node["name"] == "h1")["ports"]
    counters = port["counters"][3]
    fields = "frame.time_epoch", "frame.len", "infiniband.bth.opcode", "macc.cbfc.pause_time.c3"
    frames = tshark("pcap/h1-eth0.pcap", *fields)
    same(sorted(frames), sorted(tshark("pcap/sw0-swp2.pcap", *fields)))

    data = [round(float(time) * 1e9) for time, size, _, _ in frames if int(size) > 4096]
    same(len(data), counters["packets"])
    same(sum(opcode == "17" for _, _, opcode, _ in frames), counters["rx_packets"])
    same(sum(int(quanta or 0) > 0 for *_, quanta in frames), counters["pause_rx"])
    assert counters["pause_rx"] > 0
    # 4,178 bytes on the wire take 334 ns at 100G, and the cable 25 more.
    assert 355 <= data[0] <= 365 and 333 <= data[2] - data[1] <= 335, data[:3]
    assert data[-1] < result["flows"][0]["fct_ns"]


def test_a_capture_keeps_the_frames_before_a_cut():
    cut = {**INCAST, "timeout": "20us", "traffic": [{"from": "h1", "to": "h0", "size": 4096}],
           "faults": [{"kind": "link-down", "where": "h1", "at": "10us"}],
           "commands": [{"where": "sw0", "run": "sleep 1"}]}
    run(cut, "--out", "cut", "--pcap", "sw0:swp2", status=(1,))
    same(tshark("cut/sw0-swp2.pcap", "infiniband.bth.opcode"), [["10"], ["17"]])


def test_standard_output_carries_only_the_stream():
    done = rocelab("run", scenario(INCAST), "--telemetry", "-", "--watch")
    same({json.loads(line)["type"] for line in done.stdout.splitlines()},
         {"start", "queue", "nic", "qp", "job", "fabric"})
    has(done.stderr, "SLOWEST QUEUE PAIRS", "sw0 swp1 prio 3", "goodput")


def test_the_stream_may_be_sent_to_its_own_file():
    result = run(INCAST, "--out", "fine", "--telemetry", "fine/telemetry.jsonl")
    sums_agree("fine/telemetry.jsonl", result)


def test_the_view_keeps_names_as_text():
    run(HOSTILE, "--telemetry", "hostile")
    has(rocelab("watch", "hostile").stdout, JOB, *NAMES[1:4])

    text = (SCRATCH / "hostile").read_text().replace("touch", "\\u001b]0;x\\u0007\\u009b\\n")
    ours, theirs = pty.openpty()
    subprocess.run([ROCELAB, "watch", save(text)], stdout=theirs, check=True)
    shown = os.read(ours, 65536).decode(errors="ignore").replace("\r\n", " ")
    assert shown.startswith("\033[H\033[J") and "]0;x" in shown and shown[6:].isprintable(), shown


def test_a_stored_stream_reads_the_same_however_it_was_saved():
    run(INCAST, "--telemetry", "clean")
    text = (SCRATCH / "clean").read_text()
    for variant in as_users_save(text):
        same(rocelab("watch", save(variant)).stdout, rocelab("watch", "clean").stdout)
    start = text.splitlines()[0] + "\n"
    for bad, words in ((text[:len(start) + 30], "file:2: "), (start + "[" * 10**6, "limit"),
                       (start + "[" * 5000, "file:2: "), ("{}", "not rocelab's"), ("", "no sample"),
                       (start.replace(":1,", ":2,"), "version 2"), (text + text, "second stream"),
                       (start + '{"type":"nic"}', 'no "node"'),
                       (start + '{"type":"Queue"}', "no type")):
        has(rocelab("watch", save(bad), status=(2,)).stderr, words)


def test_bad_options_are_refused_before_the_run():
    for words, cause in ((["--telemetry", "x", "--interval", "999ns"], "from 1us"),
                         (["--interval", "1us"], "needs --out"), (["--pcap", "h1"], "needs --out"),
                         (["--out", "no", "--pcap", "sw0"], "sw0:swp1"),
                         (["--out", "no", "--pcap", "h99"], "no such node"),
                         (["--out", "no", "--pcap", "h1", "--pcap", "h1:eth0"], "twice"),
                         (["--out", "no", "--pcap", "h1", "--snaplen", "3"], "--snaplen takes"),
                         (["--telemetry", "no/such"], "cannot create"),
                         (["--prometheus", "70000"], "takes a port")):
        has(rocelab("run", "incast", *words, status=(2,)).stderr, cause)
    assert not (SCRATCH / "no").exists()
    has(rocelab("watch", status=(2,)).stderr, "no fabric is up")


def test_a_fabric_that_is_up():
    rocelab("up", scenario({"topology": INCAST["topology"]}))
    try:
        with subprocess.Popen([ROCELAB, "capture", "h1", "--count", "2"],
                              stdout=subprocess.PIPE) as capture:
            header = capture.stdout.read(24)
            rocelab("exec", "h1", "--", "bash", "-c", "for i in 1 2; do echo >/dev/udp/h0/9; done")
            save(header + capture.stdout.read(), "live.pcap")
        same(capture.returncode, 0)
        same([ports.split(",")[0] for (ports,) in tshark("live.pcap", "udp.dstport")], ["9", "9"])

        save(rocelab("watch", "--json", "--interval", "1us", "--count", 3).stdout, "live")
        same([line["t_ns"] for line in records("live", "fabric")], [0, 1000, 2000])
        same(total([line for line in records("live", "queue") if line["node"] == "h1"], "packets"), 2)
        has(rocelab("watch", "--count", 1).stdout, "h1 eth0 prio 0")
    finally:
        rocelab("down")


main(globals())
