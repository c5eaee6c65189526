"""Capture files and FlightGear messages, written without any of the project's C++."""

import math
import struct

EPOCH = 1_700_000_000


def position(callsign, stamp, place=(6.4e6, 0, 0), velocity=(0, 0, 0), model=b"Aircraft/ufo/Models/ufo.xml", chat=None):
    """A position message whose body axes are those of ECEF."""
    body = struct.pack(">96s5d15fI", model, stamp, 0.1, *place, 0, 0, 0, *velocity, *[0] * 9, 0x1FACE002)
    if chat:
        body += struct.pack(">HH", 10002, len(chat)) + chat
    return struct.pack(">4s5I8s", b"FGFS", 0x10001, 7, 32 + len(body), 100, 0, callsign) + body


def callsign_of(message):
    return message[24:32].rstrip(b"\0").decode()


def stamp_of(message):
    return struct.unpack_from(">d", message, 128)[0]


def udp(payload, source=5010, destination=5000):
    return struct.pack(">4H", source, destination, 8 + len(payload), 0) + payload


def ipv4(segment, protocol=17, fragment=0, options=b""):
    size = 20 + len(options)
    header = struct.pack(">BBHHHBBH", 0x40 + size // 4, 0, size + len(segment), 77, fragment, 64, protocol, 0)
    return header + bytes([127, 0, 0, 1]) * 2 + options + segment


def ipv6(segment, next_header=17):
    return struct.pack(">IHBB", 6 << 28, len(segment), next_header, 64) + (bytes(15) + b"\1") * 2 + segment


def ether_type(packet):
    return b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"


def ethernet(packet):
    return bytes(12) + ether_type(packet) + packet


def classic(frames, link_type=1, order="<", nanoseconds=False):
    """`frames` are pairs of seconds since EPOCH and bytes."""
    unit = 10**9 if nanoseconds else 10**6
    parts = [struct.pack(order + "IHHiIII", 0xA1B23C4D if nanoseconds else 0xA1B2C3D4, 2, 4, 0, 0, 262144, link_type)]
    for time, frame in frames:
        seconds, fraction = divmod(round(time * unit), unit)
        parts.append(struct.pack(order + "4I", EPOCH + seconds, fraction, len(frame), len(frame)) + frame)
    return b"".join(parts)


def pcapng(frames, link_types, order="<"):
    """`frames` are triples of seconds since EPOCH, interface and bytes. Times are in nanoseconds."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(order + "II", kind, len(body) + 12) + body + struct.pack(order + "I", len(body) + 12)

    parts = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1))]
    parts += [block(1, struct.pack(order + "HHIHHB3xI", kind, 0, 65535 + kind, 9, 1, 9, 0)) for kind in link_types]
    for time, interface, frame in frames:
        ticks = divmod(EPOCH * 10**9 + round(time * 1e9), 2**32)
        parts += [
            block(6, struct.pack(order + "5I", interface, *ticks, len(frame), len(frame)) + frame),
            block(5, bytes(12)),
        ]
    return b"".join(parts)


def capture(messages):
    """An Ethernet capture of (seconds, payload) or (seconds, payload, source port, destination port)."""
    return classic((time, ethernet(ipv4(udp(*rest)))) for time, *rest in sorted(messages, key=lambda entry: entry[0]))


def straight_flight(callsign, seconds, clock=300.0):
    """200 m/s along y, at 10 Hz."""
    times = [tick / 10 for tick in range(math.ceil(seconds * 10))]
    return [(time, position(callsign, clock + time, (6.4e6, 200 * time, 0), (0, 200, 0))) for time in times]


def read(path):
    """The times and UDP payloads of an Ethernet and IPv4 capture, which must end on a whole record."""
    data, offset, found = path.read_bytes(), 24, []
    while offset < len(data):
        seconds, micros, size, _ = struct.unpack_from("<4I", data, offset)
        found.append((seconds + micros / 1e6, data[offset + 58 : offset + 16 + size]))
        offset += 16 + size
    assert offset == len(data), "the last record is cut"
    return found
