#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
"""The report, as headless Chromium sees it."""

import html.parser
import json
import os
import shutil
import subprocess

from lib.files import ROCELAB, SCRATCH, has, rocelab, same
from lib.runs import main
from lib.watching import HOSTILE, INCAST, JOB, NAMES, SWITCH, nothing_ran, run

BROWSER = [shutil.which("chromium-headless-shell") or "chromium", "--headless", "--disable-gpu",
           "--disable-quic", "--no-first-run", "--disable-background-networking",
           "--disable-component-update", "--disable-sync", f"--user-data-dir={SCRATCH}/browser",
           *(["--no-sandbox"] if os.geteuid() == 0 else [])]
UNCLOSED = {"meta", "br"}


class Page(html.parser.HTMLParser):
    """The browser's own tree: its elements, and its texts by the id or class that they are in."""

    def __init__(self, directory):
        super().__init__()
        self.elements, self.open, self.texts = [], [], {}
        self.feed(subprocess.run([*BROWSER, "--dump-dom", (SCRATCH / directory / "report.html").as_uri()],
                                 capture_output=True, text=True, check=True, timeout=300).stdout)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.elements.append((tag, attrs))
        if tag not in UNCLOSED:
            self.open.append([tag, attrs.get("id"), *attrs.get("class", "").split()])

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        if data.strip() and self.open and self.open[-1][0] != "title":
            for name in {name for names in self.open for name in names}:
                self.texts.setdefault(name, []).append(data)

    def text(self, name):
        return "".join(self.texts[name])

    def count(self, name):
        return sum(name in attrs.get("class", "").split() for _, attrs in self.elements)


def test_a_storm_is_drawn_and_explained():
    run("storm", "--out", "storm", "--assert", "drops == 0", "--assert", "pfc_xoff == 0", status=(1,))
    page, why = Page("storm"), json.loads(rocelab("why", "storm", "--json", status=(1,)).stdout)
    has(page.text("findings"), "storm at h0:eth0", why["findings"][0]["message"])
    has(page.text("assertions"), "okdrops == 0", "FAILEDpfc_xoff == 0")
    same(sorted(page.texts["node"]), ["h0", "h1", "h2", "h3", "leaf0", "leaf1", "spine0"])
    same(page.texts["origin"], ["h0"])
    same((page.count("edge"), page.count("paused")), (6, 5))
    has(page.text("plot-pause"), "leaf0 swp1 prio 3", "100%")
    has(page.text("plot-rate"), "25.0 Gb/s")
    has(page.text("plot-queue"), "kB")
    has(page.text("plot-qp"), "h2 QP")
    has(page.text("plot-fct"), "bystander", "ms")
    for tag, attrs in page.elements:
        assert tag not in ("script", "link", "img") and "src" not in attrs
        assert attrs.get("xlink:href", "#").startswith("#")


def test_a_healthy_run_has_no_colour():
    run({**INCAST, "traffic": [{"from": "h1", "to": "h0", "size": "1mb"}]}, "--out", "well")
    page = Page("well")
    has(page.text("findings"), "nothing wrong")
    same((page.count("paused"), page.count("origin"), "plot-pause" in page.texts), (0, 0, False))


def test_hostile_names_stay_text():
    run(HOSTILE, "--out", "hostile")
    page = Page("hostile")
    same(sorted(page.texts["node"]), sorted([*NAMES, SWITCH]))
    same(page.texts["h1"], NAMES[:1])
    has(page.text("plot-queue"), SWITCH)
    has(page.text("plot-fct"), JOB)
    has(page.text("findings"), SWITCH)
    assert not {"script", "img"} & {tag for tag, _ in page.elements}
    nothing_ran()


def test_a_large_fabric_is_folded_around_its_trouble():
    run({"topology": {"kind": "leaf-spine", "leaves": 24, "spines": 8, "hosts": 192},
         "traffic": [{"pattern": "incast", "from": "h[100-103]", "to": "h77", "size": "1mb"}],
         "faults": [{"kind": "stuck-nic", "where": "h77", "at": "10us", "duration": "2ms"}]},
        "--out", "large")
    page = Page("large")
    boxes = page.texts["node"]
    assert len(boxes) < 30 and "h77" in page.texts["origin"], boxes
    same(sum(int(box.split()[0]) if " " in box else 1 for box in boxes), 192 + 24 + 8)


def test_a_missing_program_is_named_and_the_page_can_be_made_again():
    before = (SCRATCH / "well/report.html").read_text()
    done = subprocess.run([ROCELAB, "report", "well"], cwd=SCRATCH, env={"PATH": str(SCRATCH)},
                          capture_output=True, text=True, check=True)
    has(done.stderr, "what dot would draw", "what gnuplot would draw")
    rocelab("report", "well")
    same((SCRATCH / "well/report.html").read_text(), before)
    has(rocelab("report", ".", status=(2,)).stderr, "result.json")


main(globals())
