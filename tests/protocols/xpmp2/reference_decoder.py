"""A second XPMP2 Remote decoder, which shares no code with flockwire. It prints a pcap file as JSON lines.

By default one line per wire record. With --state, one line per position that a receiver
holds after accumulating the differences. Standard library only.
"""
import argparse
import ipaddress
import json
import struct
import sys

TYPES = {0: "beacon", 2: "settings", 3: "details", 4: "position", 5: "animation", 6: "removal"}
DEGREE_UNIT, FOOT_UNIT, TIME_UNIT = 1e-8, 0.01, 1e-4

# The (min, max) of each animation index.
RANGES = [(0, 1)] * 42
RANGES[1] = (-127, 128)
for _top, _indices in {
    10: (17, 18), 360: (19, 22, 29, 30, 31, 32), 1000: (20,), 100: (21,),
    15000: (23, 33, 34, 35, 36), 1500: (24, 37, 38, 39, 40), 260: (25,), 3000: (26,), 300: (27,),
}.items():
    for _i in _indices:
        RANGES[_i] = (0, _top)

INFO_TEXTS = [("tail", 91, 10), ("manufacturer", 101, 40), ("model", 141, 40), ("airline", 181, 40),
              ("flight", 221, 10), ("from", 231, 5), ("to", 236, 5)]


def unpack_value(index, byte):
    low, high = RANGES[index]
    return low + (high - low) * byte / 255


def text(data, offset, width):
    return data[offset:offset + width].split(b"\0")[0].decode("utf-8", "replace")


def frames(path):
    """Yield (time, IP packet) from a classic pcap file with Ethernet, raw IP or cooked frames."""
    with open(path, "rb") as f:
        data = f.read()
    formats = {b"\xd4\xc3\xb2\xa1": ("<", 1e6), b"\xa1\xb2\xc3\xd4": (">", 1e6),
               b"\x4d\x3c\xb2\xa1": ("<", 1e9), b"\xa1\xb2\x3c\x4d": (">", 1e9)}
    if len(data) < 24 or data[:4] not in formats:
        raise ValueError("not a classic pcap file")
    order, per_second = formats[data[:4]]
    link = struct.unpack_from(order + "I", data, 20)[0]
    layouts = {1: (14, 12), 101: (0, None), 113: (16, 14), 276: (20, 0)}
    if link not in layouts:
        raise ValueError("unsupported link type %d" % link)
    skip, type_at = layouts[link]
    at = 24
    while at + 16 <= len(data):
        sec, frac, size, _ = struct.unpack_from(order + "4I", data, at)
        frame = data[at + 16:at + 16 + size]
        at += 16 + size
        if type_at is None or frame[type_at:type_at + 2] in (b"\x08\x00", b"\x86\xdd"):
            yield sec + frac / per_second, frame[skip:]


def datagrams(path, port=49788):
    """Yield (time, source address, UDP payload), reassembling IPv4 and IPv6 fragments."""
    pending = {}
    for time, ip in frames(path):
        if len(ip) >= 20 and ip[0] >> 4 == 4:
            total, ident, frag = struct.unpack_from(">3H", ip, 2)
            src, proto, body = ip[12:16], ip[9], ip[(ip[0] & 15) * 4:total]
            offset, more = (frag & 0x1FFF) * 8, frag & 0x2000
        elif len(ip) >= 48 and ip[0] >> 4 == 6:
            src, proto, body = ip[8:24], ip[6], ip[40:40 + struct.unpack_from(">H", ip, 4)[0]]
            ident = offset = more = 0
            if proto == 44 and len(body) >= 8:
                proto, frag, ident = struct.unpack_from(">BxHI", body)
                offset, more, body = frag & 0xFFF8, frag & 1, body[8:]
        else:
            continue
        if proto != 17:
            continue
        if offset or more:
            parts = pending.setdefault((src, ident), {})
            parts[offset] = (body, more)
            body, more = b"", True
            while more and len(body) in parts and parts[len(body)][0]:
                piece, more = parts[len(body)]
                body += piece
            if more:
                continue
            del pending[src, ident]
        if len(body) >= 8 and struct.unpack_from(">H", body, 2)[0] == port:
            yield time, str(ipaddress.ip_address(src)), body[8:]


def decode_settings(m):
    out = {"name": text(m, 8, 16), "label_range_m": struct.unpack_from("<f", m, 24)[0],
           "default_icao": text(m, 28, 4), "car_icao": text(m, 32, 4), "log_level": m[36] & 7}
    bits = m[36] | m[37] << 8
    for bit, key in enumerate(["log_matching", "replace_datarefs", "replace_textures", "label_cutoff",
                               "map", "map_labels", "has_tcas"], 3):
        out[key] = bool(bits >> bit & 1)
    return out


def decode_details(r, version):
    alt, lat, lon, pitch, heading, roll, prio, dtime, flags = struct.unpack_from("<fddhHhhHB", r, 60)
    out = {"id": struct.unpack_from("<I", r)[0], "icao_type": text(r, 4, 4), "icao_op": text(r, 8, 4),
           "short_id": text(r, 12, 20), "package_hash": struct.unpack_from("<H", r, 32)[0],
           "label": text(r, 34, 23), "label_rgb": list(r[57:60]), "lat": lat, "lon": lon, "alt_ft": alt,
           "pitch": pitch / 100, "heading": heading / 100, "roll": roll / 100, "ai_prio": prio,
           "dtime": round(dtime * TIME_UNIT, 4), "valid": bool(flags & 1), "visible": bool(flags & 2),
           "render": bool(flags & 4), "draw_label": version == 1 or bool(flags & 8),
           "on_ground": bool(flags & 16)}
    contrails = (flags >> 5, r[241], r[242]) if version == 3 else (0, 0, 0)
    out.update(zip(("contrail_num", "contrail_dist_m", "contrail_life_s"), contrails))
    out.update((key, text(r, at, width) if version else "") for key, at, width in INFO_TEXTS)
    out["values"] = [round(unpack_value(i, b), 6) for i, b in enumerate(r[-42:])]
    return out


def decode_position(r):
    ident, dlat, dlon, dalt, dtime, pitch, heading, roll = struct.unpack_from("<IhhhHhHh", r)
    return {"id": ident, "dlat": dlat, "dlon": dlon, "dalt": dalt, "dtime": round(dtime * TIME_UNIT, 4),
            "pitch": pitch / 100, "heading": heading / 100, "roll": roll / 100}


def decode_animations(body):
    at = 0
    while at < len(body):
        if at + 6 > len(body) or at + 6 + 2 * body[at + 4] > len(body):
            yield {"error": "truncated animation record"}
            return
        ident, count = struct.unpack_from("<IB", body, at)
        pairs = list(struct.iter_unpack("BB", body[at + 6:at + 6 + 2 * count]))
        at += 6 + 2 * count
        if any(i >= len(RANGES) for i, _ in pairs):
            yield {"error": "animation index out of range"}
        else:
            yield {"id": ident, "values": {i: round(unpack_value(i, b), 6) for i, b in pairs}}


def decode(m):
    """Return the records of one message, each with its header fields. Bad input gives an "error" record."""
    if len(m) < 8:
        return [{"error": "shorter than a header"}]
    kind, version, body = m[0] & 15, m[0] >> 4, m[8:]
    head = {"type": TYPES.get(kind, kind), "version": version, "plugin_id": m[2] | m[3] << 8}

    def split(size):
        return [body[at:at + size] for at in range(0, len(body) - size + 1, size)]

    records = []
    if kind == 0:
        records = [{}]
    elif kind == 3 and version <= 3:
        records = [decode_details(r, version) for r in split(288 if version else 136)]
    elif version == 0:
        if kind == 2 and len(m) == 40:
            records = [decode_settings(m)]
        elif kind == 4:
            records = [decode_position(r) for r in split(20)]
        elif kind == 5 and len(m) >= 16:
            records = list(decode_animations(body))
        elif kind == 6:
            records = [{"id": int.from_bytes(r, "little")} for r in split(4)]
    return [{**head, **r} for r in records or [{"error": "unknown type or version, or bad length"}]]


class Receiver:
    """Accumulates records as the stock receiver does, without the stale rules and extrapolation."""

    def __init__(self):
        self.senders = {}

    def apply(self, src, r):
        """Return the aircraft's state if this record gave it a new position."""
        if "error" in r:
            return None
        key = (src, r["plugin_id"])
        if r["type"] == "settings":
            self.senders.setdefault(key, {})
        fleet = self.senders.get(key)
        if fleet is None or "id" not in r:
            return None
        if r["type"] == "details":
            fleet[r["id"]] = dict(r, values=list(r["values"]))
            return fleet[r["id"]]
        aircraft = fleet.get(r["id"])
        if aircraft is None:
            return None
        if r["type"] == "position":
            aircraft["lat"] += r["dlat"] * DEGREE_UNIT
            aircraft["lon"] += r["dlon"] * DEGREE_UNIT
            aircraft["alt_ft"] += r["dalt"] * FOOT_UNIT
            aircraft.update((k, r[k]) for k in ("type", "version", "dtime", "pitch", "heading", "roll"))
            return aircraft
        if r["type"] == "animation":
            for i, value in r["values"].items():
                aircraft["values"][i] = value
        else:
            del fleet[r["id"]]
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pcap")
    parser.add_argument("--port", type=int, default=49788)
    parser.add_argument("--state", action="store_true", help="print accumulated aircraft state")
    args = parser.parse_args()
    receiver = Receiver()
    try:
        for number, (time, src, payload) in enumerate(datagrams(args.pcap, args.port)):
            for record in decode(payload):
                line = receiver.apply(src, record) if args.state else record
                if line is not None:
                    print(json.dumps({"time": round(time, 6), "datagram": number, "src": src, **line}))
    except BrokenPipeError:
        sys.stderr.close()
    except (OSError, ValueError) as error:
        sys.exit("%s: %s" % (args.pcap, error))


if __name__ == "__main__":
    main()
