#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Judge rxe's packets, captured in a guest, with scapy, tshark and a ConnectX's own CNP."""
import os
import pathlib
import subprocess
import sys
import tempfile
import zlib

from scapy.contrib.roce import BTH
from scapy.layers.inet import IP
from scapy.layers.l2 import Ether
from scapy.utils import rdpcap

CAPTURED = pathlib.Path("../shared/data/roce-packets/cnp-connectx4lx.hex")
CNP = 0x81
# Offsets in a CNP's frame that depend on the connection: MACs; IP ID; IP checksum and
# addresses; queue pair; ICRC.
VARIABLE = {*range(12), 18, 19, *range(24, 34), 47, 48, 49, *range(70, 74)}

GUEST = """
source selftests/lib/rxe.sh
process_init
IPV6=1
star 3
lossless_all rate 20mbit
apply
add_nics
capture data h3:eth0 0x0800 "file=$1/data.pcap"
capture back sw:h3 0x0800 "file=$1/back.pcap"
capture six h3:eth0 0x86dd "file=$1/six.pcap"
udp keep_open h1 h2 start=50s count=1
start_traffic
words=()
for size in {1..70} 127 128 129 1023 1025; do
    words+=(bytes=$size size=$size write h1 h3 ipv6=1 send h1 h3 ipv6=0)
done
run_flows "${words[@]}" bytes=200000 size=50001 write h1 h3 read h2 h3
stop_traffic
expect_delivered
exit $tap_case_failed
"""


def scapy_agrees(frame):
    packet = Ether(frame)
    packet[BTH].icrc = None
    return bytes(packet) == frame


def zlib_agrees(frame):
    """scapy 2.5 has no ICRC for IPv6."""
    masked = bytearray(frame[14:-4])
    masked[0] |= 0x0f
    for offset in 1, 2, 3, 7, 46, 47, 52:
        masked[offset] = 0xff
    return zlib.crc32(b"\xff" * 8 + masked).to_bytes(4, "little") == frame[-4:]


def fixed_fields(frame):
    return [byte for offset, byte in enumerate(frame) if offset not in VARIABLE]


def checks(directory):
    data, back, six = ([bytes(packet) for packet in rdpcap(f"{directory}/{name}.pcap")]
                       for name in ("data", "back", "six"))
    six = [frame for frame in six if frame[20] == 17]
    cnps = [frame for frame in back if frame[42] == CNP]

    yield "scapy agrees on every IPv4 ICRC", len(data) > 400 and all(map(scapy_agrees, data + back))
    yield "control: it rejects a changed byte", not scapy_agrees(data[0][:50] + b"?" + data[0][51:])
    yield "zlib agrees on every IPv6 ICRC", len(six) >= 75 and all(map(zlib_agrees, six))
    yield "data is ECT(0) or CE", {Ether(frame)[IP].tos for frame in data} == {106, 107}

    fields = subprocess.run(
        ["tshark", "-r", f"{directory}/back.pcap", "-Y", f"infiniband.bth.opcode == {CNP}", "-T",
         "fields", "-e", "ip.dsfield.dscp", "-e", "infiniband.bth.psn", "-e", "_ws.malformed"],
        capture_output=True, text=True, check=True).stdout
    yield "tshark decodes the CNPs", cnps and fields.split() == ["48", "0"] * len(cnps)

    name = "CNPs match a ConnectX-4 Lx's field for field"
    if CAPTURED.exists():
        real = fixed_fields(bytes.fromhex(CAPTURED.read_text()))
        yield name, cnps and all(fixed_fields(frame) == real for frame in cnps)
    else:
        yield f"{name} # SKIP no captured CNP", True


def main():
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([os.environ.get("ROCELAB", "build/rocelab"), "guest", "--engine", "sim",
                        "--timeout", "100", "--writable", directory, "--",
                        "bash", "-c", GUEST, "bash", directory], check=True)
        results = list(checks(directory))
    print(f"1..{len(results)}")
    for number, (name, passed) in enumerate(results, 1):
        print(f"{'ok' if passed else 'not ok'} {number} {name}")
    return 0 if all(passed for _, passed in results) else 1


sys.exit(main())
