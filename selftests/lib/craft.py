# SPDX-License-Identifier: GPL-2.0
"""craft.py [SOURCE DESTINATION HEX]...: print, in hex, an IPv4 RoCEv2 packet around each HEX,
which runs from the BTH to the ICRC."""
import socket
import struct
import sys
import zlib


def craft(source, destination, body):
    def headers(tos, ttl, ip_sum, udp_sum):
        return struct.pack("!BBHHHBBH4s4s HHHH", 0x45, tos, 32 + len(body), 0, 0x4000, ttl, 17,
                           ip_sum, socket.inet_aton(source), socket.inet_aton(destination),
                           0, 4791, 12 + len(body), udp_sum)

    ip_sum = -sum(struct.unpack("!10H", headers(0xc2, 64, 0, 0)[:20])) % 0xffff
    masked = headers(0xff, 0xff, 0xffff, 0xffff) + body[:4] + b"\xff" + body[5:]
    return headers(0xc2, 64, ip_sum, 0) + body + struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


for i in range(1, len(sys.argv), 3):
    print(craft(sys.argv[i], sys.argv[i + 1], bytes.fromhex(sys.argv[i + 2])).hex())
