# SPDX-License-Identifier: GPL-2.0
"""craft.py [SOURCE DESTINATION HEX]...: print, in hex, a RoCEv2 packet around each HEX, which runs
from the BTH to the ICRC."""
import socket
import struct
import sys
import zlib


def checksum(data):
    data += bytes(len(data) % 2)
    return -sum(struct.unpack(f"!{len(data) // 2}H", data)) % 0xffff


def craft(source, destination, body, udp_length=None, icrc=True):
    """An IPv4 or IPv6 packet, as the addresses are. Its UDP header can lie about the length."""
    ipv6 = ":" in source
    addresses = b"".join(socket.inet_pton(socket.AF_INET6 if ipv6 else socket.AF_INET, each)
                         for each in (source, destination))
    length = 8 + len(body) + 4 * icrc

    def ip(ones, ip_sum):
        tos, ttl = 0xc2 | ones & 0xff, 64 | ones & 0xff
        if ipv6:
            return struct.pack("!IHBB", 6 << 28 | tos << 20 | ones, length, 17, ttl) + addresses
        return struct.pack("!BBHHHBBH", 0x45, tos, 20 + length, 0, 0x4000, ttl, 17,
                           ip_sum) + addresses

    def udp(udp_sum):
        return struct.pack("!HHHH", 0, 4791, length if udp_length is None else udp_length, udp_sum)

    if icrc:
        masked = ip(0xfffff, 0xffff) + udp(0xffff) + body[:4] + b"\xff" + body[5:]
        body += struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))
    if ipv6:
        udp_sum = checksum(addresses + struct.pack("!HH", length, 17) + udp(0) + body)
        return ip(0, 0) + udp(udp_sum or 0xffff) + body
    return ip(0, checksum(ip(0, 0))) + udp(0) + body


if __name__ == "__main__":
    for i in range(1, len(sys.argv), 3):
        print(craft(sys.argv[i], sys.argv[i + 1], bytes.fromhex(sys.argv[i + 2])).hex())
