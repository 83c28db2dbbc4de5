#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The wire extensions, captured in a guest and read as the manual describes them."""

import struct
import subprocess
import tempfile

from scapy.contrib.roce import BTH
from scapy.layers.l2 import Ether
from scapy.utils import rdpcap

from lib.runs import main, rocelab

FIRST_PSN = 0xffff00
MESSAGE, NUMBERED, TRIMMED = 0xc0, 0x10, 0x40

# h1 and h2 overflow the port to h3. h4 and h3 keep the defaults.
GUEST = """
source selftests/lib/rxe.sh
process_init
IPV6=1
star 4
lossless_all rate 100mbit prio-pfc all:off
lossless sw:h3 trim on prio 3 limit 8kb
apply
add_nics
capture plain h4:eth0 0x0800 "file=$1/plain.pcap"
capture data h3:eth0 0x0800 "file=$1/data.pcap"
capture back sw:h3 0x0800 "file=$1/back.pcap"
capture six h3:eth0 0x86dd "file=$1/six.pcap"
udp keep_open h1 h2 start=50s count=1
start_traffic
run_flows bytes=50000 size=5000 write h1 h4 read h1 h4
set_cc all spray=on
run_flows bytes=200000 size=50000 write h1 h3 ipv6=1 write h2 h3
stop_traffic
expect_delivered
exit $tap_case_failed
"""

scratch = tempfile.TemporaryDirectory()
rocelab("guest", "--engine", "sim", "--timeout", "100", "--writable", scratch.name, "--",
        "bash", "-c", GUEST, "bash", scratch.name)
plain, data, back = ([bytes(packet) for packet in rdpcap(f"{scratch.name}/{name}.pcap")]
                     for name in ("plain", "data", "back"))
# From the BTH on.
whole = [frame[42:] for frame in data if frame[42] != MESSAGE and not frame[46] & 1]
messages = [frame[42:] for frame in back if frame[42] == MESSAGE]


def word(body, offset):
    return struct.unpack_from("!I", body, offset)[0]


def tshark(name, display_filter, *fields):
    words = [part for field in fields for part in ("-e", field)]
    out = subprocess.run(["tshark", "-r", f"{scratch.name}/{name}.pcap", "-Y", display_filter,
                          "-o", "ip.check_checksum:TRUE", "-T", "fields", *words],
                         capture_output=True, text=True, check=True).stdout
    return [tuple(line.split()) for line in out.splitlines()]


def test_the_default_has_no_extension():
    assert len(plain) > 50
    assert all(frame[42] < 0x20 and not frame[50] & 0x7f for frame in plain)


def test_scapy_agrees_on_every_icrc():
    for frame in [frame for frame in data if not frame[46] & 1] + back:
        packet = Ether(frame)
        packet[BTH].icrc = None
        assert bytes(packet) == frame


def test_a_numbered_packet_ends_with_its_psn():
    writes = [body for body in whole if 6 <= body[0] <= 8]
    assert all(body[8] & NUMBERED for body in writes)
    assert {word(body, len(body) - 8) for body in writes} == \
        {(FIRST_PSN + n) & 0xffffff for n in range(4 * 49)}
    assert {len(body) for body in writes if body[0] == 7} == {12 + 1024 + 4 + 4}


def test_spraying_varies_the_source_port():
    ports = {struct.unpack_from("!H", frame, 34)[0] for frame in data if frame[42] == 7}
    assert len(ports) > 10 and min(ports) >= 0xc000


def test_hellos_and_reports_have_their_lengths():
    assert {body[12:15] for body in messages} == {b"S1\x01", b"S1\x02"}
    for body in messages:
        assert len(body) == 12 + 4 + (16 if body[14] == 1 else 4 + 4 * body[15]) + 4
    assert all(frame[15] >> 2 == 48 for frame in back if frame[42] == MESSAGE)


def test_tshark_sees_a_trimmed_packet_end_with_its_bth():
    four = tshark("data", "udp.length == 20", "ip.len", "ip.dsfield.dscp", "ip.checksum.status",
                  "udp.dstport", "udp.checksum")
    six = tshark("six", "udp.length == 20", "ipv6.plen", "ipv6.tclass.dscp", "udp.dstport")
    assert set(four) == {("40", "48", "1", "4791", "0x0000")}, four
    assert set(six) == {("20", "48", "4791")}, six


def test_each_trimmed_packet_is_reported():
    tags = [word(frame, 50) & 0x0fffffff for frame in data if frame[46] & 1]
    records = [word(body, 20 + 4 * n) for body in messages if body[14] == 2 for n in range(body[15])]
    assert tags and tags == [record & 0x0fffffff for record in records if record >> 24 & TRIMMED]


main(globals())
