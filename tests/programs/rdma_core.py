#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
# timeout: 1800
# turn: alone
"""rdma-core's own tests, in one guest: on our rxe, and then on the module that Debian ships."""

import collections
import gzip
import pathlib
import re
import tempfile

from lib.runs import ROCELAB, main, note, rocelab

UNPACKED = pathlib.Path(ROCELAB).parent / "unpacked"
RANKS = {"ok": 2, "skipped": 1, "FAIL": 0, "ERROR": 0}

SCRIPT = """
export PYTHONPATH={unpacked}/python3-pyverbs/usr/lib/python3/dist-packages
. tests/programs/lib.sh
ip link add eth0 type veth peer name other
ip address add 10.9.0.1/24 dev eth0
ip link set eth0 up
ip link set other up
suite() {{
    rdma link add rxe0 type rxe netdev eth0
    /usr/bin/python3 {suite}/run_tests.py --dev rxe0 --gid 1 -v 2>&1 || true
    rdma link delete rxe0
}}
suite
echo '{mark}'
load_stock_rxe
suite
"""
MARK = "== stock =="


def copy_suite(directory):
    """Debian compresses the larger files. Those for other vendors' hardware could only skip."""
    for path in (UNPACKED / "python3-pyverbs/usr/share/doc/rdma-core/tests").iterdir():
        if not re.match("test_(mlx5|efa|cuda)", path.name):
            data = path.read_bytes()
            name = path.name.removesuffix(".gz")
            (directory / name).write_bytes(data if name == path.name else gzip.decompress(data))


def verdicts(output):
    found = dict(re.findall(r"^test\w+ \((\S+)\)(?s:.*?)\.\.\. (?s:.*?)(ok|skipped|FAIL|ERROR)\b",
                            output.split("\n" + "=" * 70)[0], re.M))
    ran = re.search(r"^Ran (\d+) tests", output, re.M)
    assert ran and int(ran[1]) == len(found), output
    return found


def test_no_worse_than_the_stock_rxe():
    with tempfile.TemporaryDirectory() as directory:
        suite = pathlib.Path(directory, "tests")
        suite.mkdir()
        copy_suite(suite)
        output = rocelab("guest", "--timeout", "14m", "--", "bash", "-ec",
                         SCRIPT.format(unpacked=UNPACKED, suite=suite, mark=MARK)).stdout
    note(output)
    ours, stock = map(verdicts, output.split(MARK))
    note(f"ours: {collections.Counter(ours.values())}\nstock: {collections.Counter(stock.values())}")
    assert list(stock.values()).count("ok") > 50 and ours.keys() == stock.keys()
    worse = {name: ours[name] for name in stock if RANKS[ours[name]] < RANKS[stock[name]]}
    assert not worse, worse


main(globals())
