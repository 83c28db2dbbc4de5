# SPDX-License-Identifier: GPL-2.0
"""cnp.py [SOURCE DESTINATION QPN]...: print, in hex, the IPv4 packet of each CNP."""
import socket
import struct
import sys
import zlib


def cnp(source, destination, qpn):
    def packet(tos, ttl, ip_sum, udp_sum, flags):
        return struct.pack("!BBHHHBBH4s4s HHHH BBHII16x", 0x45, tos, 60, 0, 0x4000, ttl, 17, ip_sum,
                           socket.inet_aton(source), socket.inet_aton(destination),
                           0, 4791, 40, udp_sum, 0x81, 0, 0xffff, flags << 24 | qpn, 0)

    ip_sum = -sum(struct.unpack("!10H", packet(0xc2, 64, 0, 0, 0)[:20])) % 0xffff
    icrc = zlib.crc32(b"\xff" * 8 + packet(0xff, 0xff, 0xffff, 0xffff, 0xff))
    return packet(0xc2, 64, ip_sum, 0, 0x40) + struct.pack("<I", icrc)


for i in range(1, len(sys.argv), 3):
    print(cnp(sys.argv[i], sys.argv[i + 1], int(sys.argv[i + 2])).hex())
