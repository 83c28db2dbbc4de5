#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Scenario files: what they mean, --set, writing them back, and bad ones."""

import json
import pathlib
import random
import re

from lib.files import (HOSTILE_NAMES, as_users_save, has, qdisc, refused, rocelab,
                       same, save, script, sets, summary)
from lib.runs import main

STAR = "topology: {kind: star, hosts: 3}\n"
FULL = """\
version: 1
name: full
topology:
  kind: leaf-spine
  leaves: 2
  spines: 2
  hosts: 4
  rate: 100G
  uplink-rate: 400G
  uplink-cable: 100m
profiles:
  deep:
    pool: 64mb
    prio: {3: {xoff: 1mb, ecn: {min: 100kb, max: 400kb, probability: 5%}}}
switch: deep
nic: {rpg_ai_rate: 0.5}
overrides:
  - {where: "leaf1:swp1", cable: 2km, prio: {3: {headroom: 0}}}
  - {where: "spine*", watchdog: {detect: 10ms, action: alert}, prio-pfc: "4:on"}
  - {where: "h[2-3]", cc: none}
traffic:
  - {name: big, pattern: permutation, size: 1mb}
  - {name: noise, op: udp, from: h0, to: h3, rate: 1G, duration: 1ms}
changes:
  - {at: 1ms, where: "leaf0:swp3", link: down}
commands:
  - {where: h0, run: "echo 'a: b'"}
assert: [drops == 0]
"""


def test_generators_have_the_right_counts():
    for topology, counts in {
            "{kind: star, hosts: 9}": (9, 1, 9),
            "{kind: dumbbell, hosts: 6}": (6, 2, 7),
            "{kind: ring, switches: 5}": (5, 5, 10),
            "{kind: leaf-spine, leaves: 64, spines: 32, hosts: 4096}": (4096, 96, 6144),
            "{kind: leaf-spine, leaves: 2, spines: 2, hosts: 5, parallel: 3}": (5, 4, 17),
            "{kind: fat-tree, k: 8}": (128, 80, 384),
            "{hosts: [a, b], links: [[a, b]]}": (2, 0, 1)}.items():
        got = summary(save(f"topology: {topology}"))
        same((got["hosts"], got["switches"], got["links"]), counts)


def test_profiles_and_overrides_reach_their_ports():
    text = script(save(FULL))
    profile = "prio 3 xoff 1mb ecn min 100kb max 400kb probability 0.05"
    same(qdisc(text, "leaf0", "swp1"), f" rate 100gbit {profile} pool 64mb ")
    has(qdisc(text, "leaf0", "swp3"), " rate 400gbit delay 500ns ")
    has(qdisc(text, "leaf1", "swp1"), " delay 10us ", " xoff 1mb headroom 0 ")
    same(qdisc(text, "h2", "eth0"), " rate 100gbit delay 10us ")
    has(qdisc(text, "spine1", "swp2"), " prio-pfc 4:on ", " watchdog detect 10ms action alert ")
    same(re.findall(r"put (\w+) \S+/algorithm none", text), ["h2", "h3"])
    same(text.count("/rpg_ai_rate 0.5\n"), 4)


def test_short_keys_win_over_profiles():
    text = script(save(FULL), *sets("pfc=off", "ecn=off", "limit=500kb", "watchdog=off", "cc=none",
                                    "mtu=1024"))
    has(qdisc(text, "spine0", "swp1"), " 3:off 4:off ", " xoff 1mb limit 500kb ecn off ",
        " watchdog off ")
    assert "limit" not in qdisc(text, "h0", "eth0")
    same(text.count("/algorithm none"), 4)
    has(text, " mtu 1500 ")
    off = save(STAR + "switch: {prio-pfc: all:off, watchdog: off, prio: {all: {ecn: off}}}")
    has(qdisc(script(off, *sets("pfc=on", "ecn=on", "watchdog=on")), "sw0", "swp1"),
        " 3:on ", " prio 3 ecn on ", " watchdog action drop ")


def test_set_takes_any_path():
    full = save(FULL)
    same(summary(full, *sets("topology.hosts=8"))["flows"], 9)
    same(summary(full, *sets("traffic.big.size=1kb"))["flow_bytes"], 4096)
    same(summary(full, *sets("traffic.0.size=2kb"))["flow_bytes"], 8192)
    same(summary(full, *sets("traffic.size=1kb"))["flow_bytes"], 5120)
    same(summary(full, *sets("traffic={pattern: all-to-all, size: 1}"))["flows"], 12)
    for assignment, part in {"pfc=maybe": "on or off", "pcf=off": "unknown key", "pfc": "KEY=VALUE",
                             "mtu=1000": "1024", "traffic.7.size=1": "2 items",
                             "traffic.bigg.size=1": "unknown key", "cc=cubic": "dcqcn"}.items():
        has(rocelab("import", full, "--set", assignment, status=(2,)).stderr,
            f"--set {assignment}: ", part)


def test_set_keeps_what_a_short_form_stands_for():
    has(qdisc(script(save(FULL), *sets("switch.prio.3.headroom=0")), "leaf0", "swp1"),
        " xoff 1mb headroom 0 ", " pool 64mb ")
    maps = save(STAR + 'switch: {dscp-prio: "10:1 all:0 10:4 26:3", prio-pfc: "4:on"}')
    written = rocelab("import", maps, *sets("switch.dscp-prio.34=5", "switch.prio-pfc.5=on")).stdout
    has(qdisc(script(save(written)), "sw0", "swp1"), " dscp-prio 10:4 34:5 48:0 prio-pfc 4:on 5:on ")
    lone = save(STAR + "traffic: {name: only, from: h0, to: h1, size: 1}")
    for path in ("traffic.0.size", "traffic.only.size", "traffic.size"):
        same(summary(lone, *sets(path + "=7"))["flow_bytes"], 7)


def test_every_builtin_prints_and_reads_back():
    names = [line.split()[0] for line in rocelab("scenarios").stdout.splitlines()]
    same(sorted(names), sorted(path.stem for path in pathlib.Path("tools/scenarios").glob("*.yaml")))
    for name in names:
        written = rocelab("import", name).stdout
        same(rocelab("import", save(written)).stdout, written)
        same(rocelab("import", save(rocelab("scenarios", name).stdout, name + ".yaml")).stdout, written)
    has(rocelab("import", "incats", status=(2,)).stderr, 'did you mean "incast"')


def test_the_examples_in_the_manual_load():
    examples = re.findall(r"```yaml\n(.*?)```", pathlib.Path("Documentation/scenarios.md").read_text(), re.S)
    assert examples
    for example in examples:
        fabric = "topology: {kind: leaf-spine, leaves: 4, spines: 2, hosts: 16}\n"
        rocelab("import", save(example if "topology:" in example else fabric + example))


def test_written_scenario_needs_no_other_file():
    save("graph { a -- s; b -- s }", "sub/wires.dot")
    save("0 0\n1000 100\n", "sub/sizes.txt")
    path = save("topology: wires.dot\n"
                "traffic: {pattern: poisson, sizes: sizes.txt, load: 0.1, duration: 10us}", "sub/s.yaml")
    before, written = summary(path), rocelab("import", path).stdout
    assert before["flows"] > 0
    same(summary(save(written))["flow_bytes"], before["flow_bytes"])


def test_indented_by_tabs():
    spaced = ("topology:\n  kind: star\n  hosts: 3\noverrides:\n  - where: sw0\n    prio:\n"
              "      3:\n        xoff: 77kb\n")
    wanted = script(save(spaced))
    assert "xoff 77kb" in wanted
    same(script(save(spaced.replace("  ", "\t"))), wanted)
    aligned = ("topology:\n\tkind: star\n\t\n\thosts: 3\noverrides:\n\t- where: sw0\n\t  prio:\n"
               "\t\t3:\n\t\t\txoff: 77kb\n")
    same(script(save(aligned)), wanted)


def test_files_as_users_save_them():
    wanted = script(save(FULL))
    for text in as_users_save(FULL, tabs=False):
        same(script(save(text)), wanted)
    same(script(save(FULL.replace("kind: leaf-spine", "Kind:\tLeaf_Spine").replace("100G", "100 Gbps")
                     .replace("64mb", "64 MiB"))), wanted)
    same(summary(save(json.dumps({"topology": {"kind": "star", "hosts": 3}}, indent="\t")))["hosts"], 3)
    merged = STAR + "profiles:\n  a: &a {pool: 9mb, loss: 0.5}\nswitch:\n  <<: *a\n  loss: 0.25\n"
    same(qdisc(script(save(merged)), "sw0", "swp1"), " rate 100gbit loss 0.25 pool 9mb ")


def test_a_map_wins_over_what_it_merges():
    def merged(switch):
        return qdisc(script(save(STAR + "switch: " + switch)), "sw0", "swp1")

    same(merged("{<<: {rate: 25G}, Rate: 50G}"), " rate 50gbit ")
    has(merged("{prio: {<<: {all: {xoff: 1mb}}, 3: {xoff: 2mb}}}"), " prio 3 xoff 2mb ", " prio 4 xoff 1mb ")
    has(merged("{prio: {<<: [{3-4: {xoff: 1mb}, 3: {xoff: 2mb}}, {all: {xoff: 3mb}}]}}"),
        " prio 3 xoff 2mb prio 4 xoff 1mb prio 5 xoff 3mb ")


def test_two_profiles_cannot_share_a_name():
    refused(STAR + "profiles:\n  a_b: {pool: 9mb}\n  A-b: {pool: 8mb}\nswitch: A-b", 4, "same name as a_b")


def test_watchdog_can_be_turned_on_over_a_profile():
    quiet = STAR + "profiles: {quiet: {watchdog: off}}\nswitch: {profile: quiet, watchdog: {detect: 5ms}}"
    has(qdisc(script(save(quiet)), "sw0", "swp1"), " watchdog detect 5ms action drop ")


def test_jobs_get_names_of_their_own():
    lossy = "from: h0, to: h1, size: 1, dscp: 8"
    jobs = STAR + f"traffic: [{{name: flows-2, {lossy}}}, {{{lossy}}}, {{{lossy}}}]"
    same(len(set(re.findall(r"job (\S+)'s", rocelab("check", save(jobs), status=(1,)).stdout))), 3)


def test_what_would_fail_later_is_refused_now():
    refused(STAR + "nic: {rpg_threshold: 1.5}", 2, "whole number")
    refused(STAR + 'traffic: {name: "\\e[2J", pattern: incast, size: 1}', 2, "control character")
    refused(STAR + 'stages: {name: "", observe: 1ms}', 2, "from 1 to 128 bytes")
    refused(STAR + "assert: drops == +nan", 2, "not a comparison")


def test_errors_name_the_line_and_the_cause():
    for text, line, part in [
            ("topolgy: {}\nversion: 1", 1, 'did you mean "topology"'),
            ("version: 2\n" + STAR, 1, "version 2"),
            ("topology:\n  kind: starr\n  hosts: 3", 2, 'did you mean "star"'),
            ("topology:\n  kind: star\n  hosts: 3\n  rate: 100", 4, "a rate in bits"),
            ("topology:\n  kind: star\n  hosts: 3\n  rate: 10GB/s", 4, "a rate in bits"),
            ("topology:\n  hosts: [a]\n\tkind: star", 3, "tabs and spaces"),
            ("topology: {kind: fat-tree, k: 5}", 1, "even"),
            ("topology: {hosts: [a, a], links: []}", 1, "two nodes"),
            ("topology: {hosts: [a, b, c], links: [[a, b]]}", 1, '"c" has no link'),
            ("topology: {hosts: [a, b], links: [[a, a]]}", 1, "itself"),
            ('topology: {hosts: [a, b], links: [["a:p", b], ["a:p", b]]}', 1, "two links"),
            ('topology: {hosts: ["a\\nb"], links: []}', 1, "control character"),
            (STAR + '"seed\\0x": 1', 2, "NUL"),
            (STAR + 'name: "a\\0x"', 2, "NUL"),
            (STAR + "seed: 1\nseed: 2", 3, "twice"),
            (STAR + "seed: 1\nSeed: 2", 3, "twice"),
            (STAR + "switch:\n  prio: {3: {hedroom: 1}}", 3, 'did you mean "headroom"'),
            (STAR + "switch:\n  prio: {8: {xoff: 1}}", 3, "from 0 to 7"),
            (STAR + "switch:\n  prio: {3: {ecn: {min: -2}}}", 3, "a size"),
            (STAR + "switch:\n  prio: {3: {ecn: {probability: 101}}}", 3, "from 0 to 1"),
            (STAR + "\nswitch:\n  prio: {3: {xon: 2mb, xoff: 1mb}}", 3, "xon"),
            (STAR + "switch: {rpg_ai_rate: 5}", 2, "belong to a host"),
            (STAR + "nic: {pool: 5mb}", 2, "whole switch"),
            (STAR + "nic: {rpg_ai_rate: 5Mb/s}", 2, "plain number"),
            (STAR + "switch: deep", 2, "unknown profile"),
            (STAR + "overrides:\n- {where: sw1, loss: 0}", 3, 'did you mean "sw0"'),
            (STAR + 'overrides:\n- {where: "sw0:swp9", loss: 0}', 3, "names no port"),
            (STAR + "overrides:\n- {loss: 0}", 3, '"where" is missing'),
            (STAR + "changes:\n- {at: 5, where: sw0, loss: 0}", 3, "a time"),
            (STAR + "changes:\n- {at: 5ms, where: sw0}", 3, "sets nothing"),
            (STAR + "traffic:\n- {pattern: incast}", 3, "size or a duration"),
            (STAR + "traffic:\n- {pattern: incast, size: 1, to: sw0}", 3, "names no host"),
            (STAR + "traffic:\n- {pattern: incast, size: 1, load: 1}", 3, 'unknown key "load"'),
            (STAR + "traffic:\n- {pattern: incast, size: 1, rate: 1G}", 3, "udp"),
            (STAR + "traffic:\n- flows:\n  - h0 h1 1\n  - h1 h1 1", 5, "itself"),
            (STAR + "assert:\n- drops", 3, "not a comparison"),
            (STAR + "---\n" + STAR, 2, "second"),
            (STAR + "traffic: [{pattern: incast,", 3, "line"),
            ("", 1, "empty"),
            ("Dear diary", 1, "not a scenario"),
            (STAR.encode("utf-16"), 1, "UTF-8")]:
        refused(text, line, part)


def test_limits():
    bomb = "version: 1\na0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}, *a{i}]\n"
                                                    for i in range(25))
    refused(bomb, None, "aliases expand")
    merges = "{<<: " * 25 + "{run: " + "x" * (6 << 20) + "}" * 26
    refused(STAR + "commands: " + merges, 2, "limit of 2097152 values")
    refused(STAR + "switch: {prio-pfc: %s}" % ("3:on " * 257), 2, "256 pairs")
    refused("version: 1\nname: &a [*a]", 2, "anchor")
    refused("topology: " + "[" * 100000, 1, "nested deeper")
    refused("topology: {kind: leaf-spine, leaves: 2000, spines: 2000, hosts: 2000}", 1, "limit")
    refused("topology: {kind: star, hosts: 4000}\ntraffic: {pattern: all-to-all, size: 1}", 2, "limit")
    refused(STAR + "traffic: {pattern: poisson, size: 1, load: 1, duration: 100s}", 2, "limit")
    refused(STAR + "traffic: {pattern: all-reduce, size: 1mb, rounds: 4000000}", 2, "limit")
    refused("version: 1\n#" + "x" * (64 << 20), 2, "64 MiB")


def test_hostile_names_stay_text():
    scenario = {"topology": {"hosts": HOSTILE_NAMES, "switches": ["$(reboot)"],
                             "links": [[f"{name}:{name}", f"$(reboot):{name}"] for name in HOSTILE_NAMES]},
                "watchdog": "off", "cc": "none"}
    path = save(json.dumps(scenario))
    written = rocelab("import", path).stdout
    same(rocelab("import", save(written, "again")).stdout, written)

    commands = [line for line in script(path).split("}\n", 1)[1].splitlines() if not line.startswith("#")]
    same([line for line in commands if not re.fullmatch(r"[\w \t./:+\\-]*", line, re.ASCII)],
         ['if [ "${1-}" = down ]; then'])
    same(len({line for line in commands if line.startswith("ip netns add")}), len(HOSTILE_NAMES) + 1)

    findings = json.loads(rocelab("check", "--json", path, status=(1,)).stdout)["findings"]
    same({finding["node"] for finding in findings}, {*HOSTILE_NAMES, "$(reboot)"})
    for finding in findings:
        assert not re.search("touch|reboot|script|etc|rf", finding["fix"].replace("traffic", "")), finding

    drawn = summary(save(rocelab("import", "--to", "dot", path).stdout, "drawn"))
    same((drawn["hosts"], drawn["links"]), (len(HOSTILE_NAMES), len(HOSTILE_NAMES)))


def test_damaged_files_never_crash():
    rng = random.Random(1)
    words = re.findall(r"[\w.%-]+|\W", FULL)
    for _ in range(150):
        damaged = list(words)
        for _ in range(rng.randint(1, 2)):
            at = rng.choice([i for i, word in enumerate(words) if word[0].isalnum()])
            damaged[at] = rng.choice([rng.choice(words), "[]", "{}", '""', "0", "[[1]]", "1e30"])
        rocelab("check", save("".join(damaged)), status=(0, 1, 2))


main(globals())
