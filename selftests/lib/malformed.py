# SPDX-License-Identifier: GPL-2.0
"""malformed.py KIND SEED COUNT ARGUMENT...: send seeded input, nearly right, to one of our parsers.

Each kind is a function below. It prints a JSON object of what it did, or of what the counters
must show."""
import errno
import json
import random
import socket
import struct
import sys
import time

from craft import craft

PFC_ADDRESS = bytes.fromhex("0180c2000001")
ANY_ADDRESS = bytes.fromhex("0200000000ff")
SOL_PACKET, PACKET_QDISC_BYPASS = 263, 20
RTM_NEWQDISC, RTM_GETQDISC = 36, 38
REQUEST_AND_ACK, DUMP, CREATE, NESTED = 0x5, 0x301, 0x400, 0x8000
TC_H_ROOT, TCA_KIND, TCA_OPTIONS, TCA_RATE = 0xffffffff, 1, 2, 5
POOL, SHARED_HEADROOM, CLEAR_PEAKS, XOFF_NOW = 4, 5, 7, 10
# Either side of each limit of the uapi header, and of each width.
EDGES = [max(edge + step, 0) % 2**64 for step in (-1, 0, 1)
         for edge in (1, 4, 8, 64, 100, 1000, 1514, 10**5, 10**9, 2**30, 2**32, 128 * 10**9,
                      1250 * 10**9, 3600 * 10**9, 2**63, 2**64 - 1)]

chance = random.Random()


def one_in(n):
    return chance.randrange(n) == 0


def mutate(data, spare=0):
    """Change a byte, cut it short or add to it, but for its first bytes."""
    at = chance.randint(spare, len(data))
    return chance.choice([data[:at] + chance.randbytes(1) + data[at + 1:], data[:at],
                          data + chance.randbytes(chance.choice([1, 3, 4, 200]))])


def port(device, bypass):
    sock = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    sock.bind((device, 0))
    sock.setsockopt(SOL_PACKET, PACKET_QDISC_BYPASS, bypass)
    return sock


def ethernet(destination, packet):
    return destination + ANY_ADDRESS + (b"\x86\xdd" if packet[0] >> 4 == 6 else b"\x08\0") + packet


def pfc_frame():
    quanta = [chance.choice([0, 1, 0xffff, chance.getrandbits(16)]) for _ in range(8)]
    return PFC_ADDRESS + ANY_ADDRESS + struct.pack("!11H", 0x8808, 0x0101, chance.getrandbits(16),
                                                   *quanta)


def data_frame():
    """RoCEv2 in any class, behind up to three tags, with its headers damaged."""
    addresses = chance.choice([("10.0.0.1", "10.0.0.2"), ("fd00::1", "fd00::2")])
    frame = bytearray(ethernet(b"\x02" * 6, craft(*addresses, bytes(chance.choice([12, 1024])))))
    frame[15] = chance.choice([2, 106, 194, chance.getrandbits(8)])
    for _ in range(chance.choice([0, 0, 1, 2, 3])):
        frame[12:12] = chance.choice([b"\x81\0", b"\x88\xa8"]) + chance.randbytes(2)
    if one_in(2):
        frame[chance.randrange(14, 54)] = chance.getrandbits(8)
    return frame[:chance.randint(14, 90)] if one_in(4) else frame


def offer(sock, frame):
    """A full queue is the qdisc's answer, and no error here."""
    try:
        sock.send(frame, socket.MSG_DONTWAIT)
    except OSError as error:
        if error.errno not in (errno.ENOBUFS, errno.EAGAIN):
            raise


def attribute(kind, payload):
    return struct.pack("HH", 4 + len(payload), kind) + payload + bytes(-len(payload) % 4)


def attributes(data):
    while data:
        length, kind = struct.unpack_from("HH", data)
        yield kind, data[4:length]
        data = data[length + -length % 4:]


def number(kind, value=None):
    if value is None:
        value = chance.choice([chance.choice(EDGES), chance.randrange(3), 2**64 - 1])
    return attribute(kind, struct.pack("I" if value < 2**32 and one_in(2) else "Q", value))


def option():
    def some(first, last):
        return b"".join(number(chance.randint(first, last)) for _ in range(chance.randrange(4)))

    return chance.choice([
        attribute(NESTED | 1, some(1, 17)),
        attribute(NESTED | 2, number(1, chance.choice([0, 3, 3, 6, 7, 8])) + some(2, 15)),
        attribute(NESTED | chance.randint(1, 2), some(0, 3)),
        attribute(3, bytes(chance.choices([0, 3, 7, 255, 8], [50, 50, 50, 50, 1], k=64))),
        number(chance.randint(4, 5)),
        attribute(chance.randint(6, 12), b""),
    ])


def request(sock, kind, flags, index=0, payload=b""):
    """Give the error number, and the messages that came before it."""
    body = struct.pack("BxxxiIII", 0, index, 0, TC_H_ROOT, 0) + payload
    sock.send(struct.pack("IHHII", 16 + len(body), kind, flags, 0, 0) + body)
    messages = []
    while True:
        data = sock.recv(1 << 16)
        while data:
            length, kind = struct.unpack_from("IH", data)
            if kind != RTM_NEWQDISC:
                return -struct.unpack_from("i", data, 16)[0], messages
            messages.append(data[36:length])
            data = data[length:]


def settings(sock):
    """Of every port, but for the level that moves with the pool."""
    return [[each for each in attributes(found[TCA_OPTIONS]) if each[0] != XOFF_NOW]
            for found in (dict(attributes(message))
                          for message in request(sock, RTM_GETQDISC, DUMP)[1])
            if found[TCA_KIND] == b"lossless\0"]


def estimators(count, device):
    """Add a port that sets the pool, with an estimator that the core refuses only after that."""
    sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)
    pool = number(POOL, 5 << 20) + number(SHARED_HEADROOM, 1 << 20) + attribute(CLEAR_PEAKS, b"")
    payload = (attribute(TCA_KIND, b"lossless\0") + attribute(NESTED | TCA_OPTIONS, pool) +
               attribute(TCA_RATE, bytes(2)))
    errors = [request(sock, RTM_NEWQDISC, REQUEST_AND_ACK | CREATE, socket.if_nametoindex(device),
                      payload)[0] for _ in range(count)]
    return {"refused": errors.count(errno.EINVAL)}


def options(count, first, *others):
    """Change the ports at random, while frames enter by the first and pauses by the last."""
    sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)
    data, pauses = port(first, False), port(others[-1], True)
    tally = {"accepted": 0, "refused": 0}
    before = settings(sock)
    for _ in range(count):
        words = b"".join(option() for _ in range(chance.randint(1, 2)))
        words = attribute(NESTED | TCA_OPTIONS, mutate(words) if one_in(4) else words)
        error, _ = request(sock, RTM_NEWQDISC, REQUEST_AND_ACK,
                           socket.if_nametoindex(chance.choice([first, *others])),
                           attribute(TCA_KIND, b"lossless\0") + words)
        assert error in (0, errno.EINVAL, errno.ERANGE, errno.ENOBUFS), (error, words.hex())
        after = settings(sock)
        assert len(after) == 1 + len(others) and (not error or after == before), words.hex()
        before = after
        tally["refused" if error else "accepted"] += 1
        for _ in range(3):
            offer(data, data_frame())
        if one_in(8):
            offer(pauses, pfc_frame())
        time.sleep(0.0001)
    return tally


def frames(count, device):
    sock = port(device, True)
    for _ in range(count):
        offer(sock, data_frame())
        time.sleep(0.0001)
    return {"sent": count}


def pauses(count, device):
    sock = port(device, True)
    tally = {"ignored": 0, "xoff": [0] * 8}
    for _ in range(count):
        frame = mutate(pfc_frame(), 14) if one_in(2) else pfc_frame()
        if one_in(8):
            frame = mutate(frame[:6]).ljust(6, b"\0")[:6] + frame[6:]
        if one_in(8):
            frame = frame[:12] + b"\x81\0\0\0" + frame[12:].ljust(8, b"\0")
        sock.send(frame)
        if len(frame) < 34 or frame[:6] != PFC_ADDRESS or frame[12:16] != b"\x88\x08\x01\x01":
            tally["ignored"] += 1
            continue
        enable, *quanta = struct.unpack_from("!9H", frame, 16)
        for prio in range(8):
            tally["xoff"][prio] += bool(enable >> prio & 1 and quanta[prio])
    return tally


def bth(opcode, qpn, last_word, reserved=0):
    return struct.pack("!BBHII", opcode, 0, 0xffff, reserved << 24 | qpn, last_word)


def cnps(count, device, mac, peer, stranger, own, qpn):
    """Each has one flaw or none. Only those with none may reach the queue pair."""
    sock = port(device, True)
    tally = {"handled": 0, "ignored": 0}
    for _ in range(count):
        flaw = chance.choice([None, "address", "qpn", "short", "icrc", "version", "key"])
        target = chance.choice([0, 1, 0xffffff, 0x123456]) if flaw == "qpn" else int(qpn)
        body = bytearray(bth(0x81, target, chance.getrandbits(32), chance.getrandbits(8)) +
                         chance.randbytes(chance.choice([16, 17, 900])))
        body[1] = chance.randint(1, 15) if flaw == "version" else 0
        body[3] = chance.randrange(255) if flaw == "key" else 255
        if flaw == "short":
            del body[chance.randint(5, 27):]
        source = stranger if flaw == "address" else peer
        # IPv6 lets a length of zero through. rxe must drop that unread.
        length = 0 if ":" in own and one_in(4) else None
        packet = craft(source, own, bytes(body + chance.randbytes(4) * (flaw == "icrc")), length,
                       icrc=flaw != "icrc")
        sock.send(ethernet(bytes.fromhex(mac), packet))
        if length is None:
            tally["ignored" if flaw else "handled"] += 1
    return tally


def tag():
    """Mostly a number that a young queue pair has used or soon will."""
    return chance.getrandbits(8) << 24 & chance.choice([0, 0xc0000000, 0xff000000]) | chance.choice(
        [chance.randrange(40), chance.randrange(40), chance.getrandbits(24), 0xffffff])


def report(qpn):
    records = [tag() for _ in range(chance.choice([0, 1, 2, 32, 33]))]
    return bth(0xc0, qpn, tag() & 0xffffff) + struct.pack(
        f"!HBBI{len(records)}I", 0x5331, 2, len(records), chance.choice(EDGES) % 2**32, *records)


def hello(qpn):
    span = chance.choice([15, 16, 17, 2**20, 2**20 + 1])
    return bth(0xc0, qpn, tag()) + struct.pack("!HBBII", 0x5331, 1, chance.randrange(4),
                                               chance.randrange(2), span) + chance.randbytes(8)


def numbered(qpn):
    opcode = chance.choice([chance.randrange(0x20), chance.getrandbits(8)])
    return bth(opcode, qpn, tag() | 0x10000000) + chance.randbytes(
        chance.choice([0, 3, 4, 8, 20, 32, 1028])) + struct.pack("!I", chance.randrange(40))


def trimmed(qpn):
    return bth(chance.choice([0x04, 0x0a, 0x64, 0x81, 0xc0]), qpn, tag() | 0x10000000, 1)


def extensions(count, device, mac, peer, own, first_qpn, qpns):
    """From the peer's address. The later kinds can end a queue pair, so some are spared them."""
    sock = port(device, True)
    kinds = [trimmed, report, hello, numbered]
    for _ in range(count):
        nth = chance.randrange(int(qpns))
        kind = chance.choice(kinds[:2 + nth % 3])
        body = kind(chance.choice([1, 0xffffff]) if one_in(16) else int(first_qpn) + nth)
        packet = craft(peer, own, mutate(body, 8) if one_in(4) else body, icrc=kind != trimmed)
        sock.send(ethernet(bytes.fromhex(mac), packet))
        time.sleep(0.0001)
    return {"sent": count}


KINDS = {kind.__name__: kind for kind in (estimators, options, frames, pauses, cnps, extensions)}
chance.seed(int(sys.argv[2]))
print(json.dumps(KINDS[sys.argv[1]](int(sys.argv[3]), *sys.argv[4:])))
