#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""A real Prometheus scrapes the endpoint, on loopback, and raises the example alerts."""

import contextlib
import json
import os
import pathlib
import re
import socket
import subprocess
import urllib.error
import urllib.parse
import urllib.request

from lib.files import ROCELAB, SCRATCH, has, rocelab, same, save
from lib.runs import main
from lib.watching import HOSTILE, INCAST, NAMES, SWITCH, run, scenario, wait_for

PROGRAMS = pathlib.Path(ROCELAB).parent / "unpacked/prometheus/usr/bin"
RULES = os.path.abspath("tools/telemetry/alerts.yml")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
os.environ["ROCELAB_FABRIC"] = f"prometheus-{os.getpid()}"


@contextlib.contextmanager
def started(*words, **options):
    with subprocess.Popen(words, cwd=SCRATCH, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def endpoint(*words):
    with started(ROCELAB, *words, "--prometheus", "0", stderr=subprocess.PIPE,
                 stdout=subprocess.DEVNULL) as process:
        yield re.search(r"http://(127\.0\.0\.1:\d+)/metrics", process.stderr.readline())[1]


def get(address, path):
    with OPENER.open(f"http://{address}{path}", timeout=60) as reply:
        return reply.read().decode()


def query(address, expression):
    try:
        reply = get(address, "/api/v1/query?" + urllib.parse.urlencode({"query": expression}))
    except OSError:
        return []
    return json.loads(reply)["data"]["result"]


@contextlib.contextmanager
def prometheus(target):
    save(json.dumps({"global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
                     "rule_files": [RULES],
                     "scrape_configs": [{"job_name": "rocelab",
                                         "static_configs": [{"targets": [target]}]}]}), "config")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = "%s:%d" % probe.getsockname()
    with open(SCRATCH / "log", "w") as log, \
            started(PROGRAMS / "prometheus", "--config.file=config", "--storage.tsdb.path=data",
                    f"--web.listen-address={address}", stderr=log):
        wait_for("start", lambda: "Server is ready" in (SCRATCH / "log").read_text())
        yield address


def promtool(*words, **options):
    done = subprocess.run([PROGRAMS / "promtool", *words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def test_promtool_accepts_the_rules():
    promtool("check", "rules", RULES)


def test_a_storm_is_judged_by_the_fabrics_clock():
    def case(paused, alerts):
        return {"interval": "1s", "input_series": [
            {"series": 'rocelab_clock_seconds_total{instance="i"}', "values": "0+0.001x60"},
            {"series": 'rocelab_queue_paused_seconds_total{instance="i",node="n",port="p"}',
             "values": f"0+{paused}x60"}],
            "promql_expr_test": [{"expr": 'count(ALERTS{alertname="PauseStorm"})',
                                  "eval_time": "1m", "exp_samples": alerts}]}
    tests = [case("0.00099", [{"labels": "{}", "value": 1}]), case("0.0005", [])]
    promtool("test", "rules", save(json.dumps({"rule_files": [RULES], "tests": tests})))


def test_prometheus_gets_the_figures_and_the_names():
    faulty = {**HOSTILE, "cc": "dcqcn", "qp-timeout": 5, "switch": {"prio": {"3": {"headroom": 0}}},
              "nic": {"corrected": 0.1}}
    summary = run(faulty, "--telemetry", "stream")["summary"]
    with endpoint("watch", "stream") as target, prometheus(target) as server:
        wait_for("scrape", lambda: query(server, f"rocelab_fabric_drops_total == {summary['drops']}"))
        text = get(target, "/metrics")
        for metric, figure in (("xoff_sent", "pfc_xoff"), ("drops",) * 2, ("ecn_marked",) * 2):
            (total,) = query(server, f"sum(rocelab_queue_{metric}_total)")
            same(int(total["value"][1]), summary[figure])
        same({series["metric"]["node"] for series in query(server, "rocelab_queue_sent_bytes_total")},
             {*NAMES, SWITCH})

        wait_for("alert", lambda: query(server, 'ALERTS{alertname="HeadroomTooSmall"}'))
        firing = {alert["metric"]["alertname"] for alert in query(server, 'ALERTS{alertstate="firing"}')}
        same(firing, {"LosslessDrops", "HeadroomTooSmall"})

    # Rates are in bits everywhere else, which is all that promtool's advice objects to.
    promtool("check", "metrics", input=text.replace("rate_bits_per_second", "rate"))
    for metric in re.findall(r"rocelab_\w+", pathlib.Path(RULES).read_text()):
        has(text, f"# TYPE {metric} ")


def test_a_run_serves_while_it_goes():
    long = {**INCAST, "traffic": [{"pattern": "incast", "to": "h0", "duration": "100s"}]}
    with endpoint("run", scenario(long), "--interval", "100us") as target:
        wait_for("sample", lambda: 'rocelab_job_running_flows{name="incast"} 3' in get(target, "/metrics"))
        has(rocelab("watch", "stream", "--prometheus", target, status=(2,)).stderr, "cannot listen")
        try:
            get(target, "/other")
            assert False
        except urllib.error.HTTPError as error:
            same(error.code, 404)


def test_a_fabric_that_is_up_is_served():
    rocelab("up", scenario({"topology": INCAST["topology"]}))
    try:
        with endpoint("watch") as target:
            rocelab("exec", "h1", "--", "bash", "-c", "echo >/dev/udp/h0/9")
            line = 'rocelab_queue_sent_packets_total{node="h1",port="eth0",prio="0"} 1\n'
            wait_for("packet", lambda: line in get(target, "/metrics"))
    finally:
        rocelab("down")


main(globals())
