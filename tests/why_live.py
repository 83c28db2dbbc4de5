#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""Failures from the field, with unmodified programs on a fabric that is up. Each fix is applied."""

import json
import re

from lib.diagnosis import apply_fix, fabric, first, place, why
from lib.runs import main, rocelab, run, star, total

OWN_CLASS = {"traffic_class": "none"}
NO_IPV6 = "echo 1 > /proc/sys/net/ipv6/conf/eth0/disable_ipv6"
FLOOD = """
import socket, sys
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
sender.setsockopt(socket.IPPROTO_IP, socket.IP_TOS, 106)
target = socket.gethostbyname(sys.argv[1]), 9
while True:
    sender.sendto(bytes(4000), target)
"""


def together(*lines):
    """Runs (host, command) pairs at once. Each waits at a gate, as the guest's time is not ours."""
    for n, (host, command) in enumerate(lines):
        job = f"read < /run/gate{n}; {command} > /run/log{n} 2>&1; echo $? > /run/gate{n}"
        rocelab("exec", host, "--", "bash", "-c", f"mkfifo /run/gate{n}; ({job}) &> /dev/null &")
    script = f"""
        for n in {{0..{len(lines) - 1}}}; do echo > /run/gate$n; sleep 0.01; done
        for n in {{0..{len(lines) - 1}}}; do [ "$(< /run/gate$n)" = 0 ] || failed=1; done
        cat /run/log*; rm /run/gate* /run/log*; exit ${{failed-0}}"""
    return rocelab("exec", "h0", "--", "bash", "-c", script, status=None)


def write(senders, receiver, words="", server="", client=""):
    """ib_write_bw from each sender, all at once."""
    command = "timeout 20 ib_write_bw -F -p {} -n 5 -s 200000 " + words
    return together(*[(receiver, f"{command.format(18000 + n)} {server}") for n in range(len(senders))],
                    *[(host, f"{command.format(18000 + n)} {client} {receiver}")
                      for n, host in enumerate(senders)])


def passes(done):
    assert done.returncode == 0, done.stdout + done.stderr


def ports(node):
    return json.loads(rocelab("stats", "--json", node).stdout)["nodes"][0]["ports"]


def sent(host, prio):
    return ports(host)[0]["counters"][prio]["bytes"]


def test_headroom_of_zero():
    with fabric({"topology": star(3, "100M", delay="1ms"), "cc": "none",
                 "switch": {"prio": {3: {"headroom": 0}}}}):
        passes(write(["h1", "h2"], "h0"))
        finding = first(why("--live"), "short-headroom", "sw0:swp2", "sw0:swp3")
        assert int(re.search(r"(\d+) bytes short", finding["message"])[1]) >= 25000 + 2 * 4200
        apply_fix(finding)
        before = ports("sw0")
        passes(write(["h1", "h2"], "h0"))
        for counter, grows in ("drops", False), ("pause_tx", True):
            then, now = (sum(total(port, counter) for port in at) for at in (before, ports("sw0")))
            assert then and (now > then) == grows, (counter, then, now)
        assert not why("--live", "--interval", "1ms")


def test_traffic_class_at_one_end():
    with fabric({"topology": star(2, "100M"), "nic": OWN_CLASS}):
        passes(write(["h1"], "h0", "-b --tclass=106"))
        assert not why("--live") and sent("h0", 0) < 10000
        passes(write(["h1"], "h0", "-b", client="--tclass=106"))
        findings = why("--live")
        assert "from h0 left on priority 0" in first(findings, "lossy-class", "h0:eth0")["message"]
        assert len(findings) == 1 and sent("h0", 0) > 1e6 > sent("h1", 0)

        apply_fix(findings[0])
        before = sent("h0", 0)
        passes(write(["h1"], "h0", "-b", client="--tclass=106"))
        assert sent("h0", 0) - before < 10000


def test_priority_typed_as_a_traffic_class():
    with fabric({"topology": star(3, "100M"), "nic": OWN_CLASS}):
        passes(write(["h1", "h2"], "h0", "--tclass=3"))
        findings = why("--live")
        assert sorted(map(place, findings)) == ["h1:eth0", "h2:eth0"], findings
        message = first(findings, "lossy-class")["message"]
        assert "DSCP 0 is lossy" in message and "104 or 106" in message
        assert not any(total(port, "pause_tx") for port in ports("sw0"))


def test_own_traffic_needs_no_ipv6():
    result = run({"topology": star(2, "100M"), "commands": [{"where": "h1", "run": NO_IPV6}],
                  "traffic": [{"pattern": "permutation", "size": "64kb", "start": "100ms"}]})
    assert result["commands"][0]["status"] == 0 and result["summary"]["bytes"] == 2 * 65536


def test_wrong_gid_index():
    def pingpong(h0, h1):
        command = "timeout 5 ibv_rc_pingpong -e -n 5 -g"
        return together(("h0", f"{command} {h0}"), ("h1", f"{command} {h1} h0"))

    with fabric({"topology": star(2, "100M")}):
        # An address that no switch has a route to takes index 1, and h1's own moves to 2.
        rocelab("exec", "h1", "--", "sh", "-ec", f"""{NO_IPV6}
            neighbour=$(ip neighbour | cut -d' ' -f1-5)
            ip address flush dev eth0
            sleep 0.1
            ip address add 10.255.0.1/32 dev eth0
            ip address add $ROCELAB_ADDRESS/31 dev eth0
            ip neighbour replace $neighbour
            ip route add default via ${{neighbour%% *}}""")
        nodes = json.loads(rocelab("stats", "--json").stdout)["nodes"]
        shown = [node["nic"]["gid_index"] for node in nodes[:2]]
        assert shown == [1, 2]

        done = pingpong(0, 0)
        assert done.returncode and "modify QP to RTR" in done.stdout, done
        assert not why("--live")
        assert pingpong(1, 1).returncode
        findings = {place(finding): finding for finding in why("--live")}
        assert {finding["kind"] for finding in findings.values()} == {"retry-exceeded"}
        assert findings["h1:eth0"]["fix"].endswith("h1 uses GID index 2")
        passes(pingpong(*shown))
        passes(pingpong("$ROCELAB_GID_INDEX", "$ROCELAB_GID_INDEX"))


def test_one_link_with_a_small_mtu():
    with fabric({"topology": {"kind": "dumbbell", "hosts": 2, "rate": "1G"},
                 "overrides": [{"where": "all", "link-mtu": 9000},
                               {"where": "sw*:swp2", "link-mtu": 1500}]}):
        passes(write(["h1"], "h0", "-s 512"))
        passes(write(["h1"], "h0", "-s 65536 -m 1024"))
        assert not why("--live")
        done = write(["h1"], "h0", "-s 65536 -u 8")
        assert done.returncode and "status 12" in done.stdout + done.stderr, done
        findings = why("--live")
        message = first(findings, "mtu-mismatch", "sw1:swp2")["message"]
        assert len(findings) == 1 and all(word in message for word in ("sw0:swp2", "1500", "9000"))
        apply_fix(findings[0])
        passes(write(["h1"], "h0", "-s 65536"))


def test_deadlock_in_a_ring():
    with fabric({"topology": {"kind": "ring", "switches": 3, "rate": "100M"},
                 "routing": "clockwise", "watchdog": "off"}):
        together(*[(f"h{n}", f"timeout 1 /usr/bin/python3 -Sc '{FLOOD}' h{(n + 2) % 3}") for n in range(3)])
        finding = first(why("--live"), "deadlock")
        assert list(map(place, finding["cycle"])) == ["sw0:swp2", "sw1:swp3", "sw2:swp3"]
        assert "are full" in finding["message"]
        # Priority 0 still passes: a connection is refused, which takes both directions.
        done = rocelab("exec", "h0", "--", "timeout", "1", "bash", "-c", ": < /dev/tcp/h2/1", status=1)
        assert "refused" in done.stderr

        apply_fix(finding)
        rocelab("exec", "h0", "--", "sleep", "30")
        assert sum(total(port, "watchdog_drops") for n in range(3) for port in ports(f"sw{n}"))
        assert "were full" in first(why("--live"), "deadlock")["message"]


def test_a_fault_is_found_and_undone():
    with fabric({"topology": star(3, "1G")}):
        rocelab("fault", "switch-reset", "sw0")
        passes(write(["h1", "h2"], "h0"))
        apply_fix(first(why("--live"), "priority-mismatch"))
        assert all(port["options"]["prios"][3]["pfc"] for port in ports("sw0"))

        rocelab("fault", "slow-nic", "h0", "rate=100M")
        rocelab("fault", "--undo", "switch-reset")
        passes(write(["h1"], "h0"))
        assert ("slow-nic", "h0:eth0") in [(f["kind"], place(f)) for f in why("--live")]
        rocelab("fault", "--undo")
        assert not why("--live", "--interval", "1ms")


main(globals())
