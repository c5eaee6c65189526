"""A viewer for the native protocol that follows docs/native-wire.md and shares no code with the library."""

import ctypes
import ctypes.util
import hashlib
import hmac
import os
import struct
from collections import namedtuple

sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
assert sodium.sodium_init() >= 0
SIZE = ctypes.c_ulonglong


def x25519(secret, point=b"\x09" + bytes(31)):
    out = ctypes.create_string_buffer(32)
    assert sodium.crypto_scalarmult(out, secret, point) == 0
    return out.raw


def seal(key, nonce, associated, text):
    out = ctypes.create_string_buffer(len(text) + 16)
    sodium.crypto_aead_chacha20poly1305_ietf_encrypt(
        out, None, text, SIZE(len(text)), associated, SIZE(len(associated)), None, struct.pack("<4xQ", nonce), key)
    return out.raw


def unseal(key, nonce, associated, sealed):
    out = ctypes.create_string_buffer(len(sealed) - 16)
    assert 0 == sodium.crypto_aead_chacha20poly1305_ietf_decrypt(
        out, None, None, sealed, SIZE(len(sealed)), associated, SIZE(len(associated)), struct.pack("<4xQ", nonce), key)
    return out.raw


class Reader:
    def __init__(self, data):
        self.number, self.left = int.from_bytes(data, "big"), 8 * len(data)

    def bits(self, count):
        self.left -= count
        return self.number >> self.left & (1 << count) - 1

    def bytes(self, count):
        return self.bits(8 * count).to_bytes(count, "big")

    def varint(self):
        byte = self.bits(8)
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def text(self):
        return self.bytes(self.varint())

    def signed(self):
        return signed(self.varint())

    def rice(self, k):
        zeros = 0
        while not self.bits(1):
            zeros += 1
        return zeros << k | self.bits(k)

    def sized(self, k):
        width = self.rice(k)
        return width and 1 << width - 1 | self.bits(width - 1)


class Handshake:
    def __init__(self, static, ephemeral, secret):
        self.static, self.ephemeral = static, ephemeral
        self.psk = hashlib.sha256(b"flockwire secret " + secret).digest()
        self.hash = self.chain = hashlib.sha256(b"Noise_XXpsk3_25519_ChaChaPoly_SHA256").digest()
        self.mix_hash(b"flockwire native 1")
        self.token = x25519(ephemeral)[:8]
        self.mix_ephemeral(x25519(ephemeral))
        self.first = x25519(ephemeral) + self.encrypt(b"")

    def hkdf(self, material):
        key, outputs = hmac.digest(self.chain, material, "sha256"), [b""]
        for counter in b"\1\2\3":
            outputs.append(hmac.digest(key, outputs[-1] + bytes([counter]), "sha256"))
        return outputs[1:]

    def mix_hash(self, data):
        self.hash = hashlib.sha256(self.hash + data).digest()

    def mix_key(self, material):
        (self.chain, self.key, _), self.nonce = self.hkdf(material), 0

    def mix_ephemeral(self, public):
        self.mix_hash(public)
        self.mix_key(public)

    def encrypt(self, text):
        sealed = seal(self.key, self.nonce, self.hash, text)
        self.nonce += 1
        self.mix_hash(sealed)
        return sealed

    def decrypt(self, sealed):
        text = unseal(self.key, self.nonce, self.hash, sealed)
        self.nonce += 1
        self.mix_hash(sealed)
        return text

    def hello(self, cookie=bytes(16)):
        return (b"FLKW\1\1" + self.token + cookie + self.first).ljust(160, b"\0")

    def confirm(self, welcome, name):
        theirs = welcome[14:46]
        self.mix_ephemeral(theirs)
        self.mix_key(x25519(self.ephemeral, theirs))
        self.server_key = self.decrypt(welcome[46:94])
        self.mix_key(x25519(self.ephemeral, self.server_key))
        self.connection, _, self.step_m, _, _ = struct.unpack_from(">4sBddI", self.decrypt(welcome[94:]))
        message = self.encrypt(x25519(self.static))
        self.mix_key(x25519(self.static, theirs))
        (self.chain, extra, self.key), self.nonce = self.hkdf(self.psk), 0
        self.mix_hash(extra)
        message += self.encrypt(bytes([len(name)]) + name + b"\0" + b"\1\0")  # Any template; extended, with no tokens.
        self.sending, self.receiving, _ = self.hkdf(b"")
        return b"FLKW\4\1" + self.token + message

    def packet(self, number, text):
        header = b"f" + self.connection + number.to_bytes(3, "big")
        return header + seal(self.sending, number, header, text)


Motion = namedtuple("Motion", "tick t p v a r")
ORIGIN = Motion(0, 0, *[(0, 0, 0)] * 4)


def signed(code):
    return -(code + 1) // 2 if code & 1 else code // 2


def quotient(x, d):
    return abs(x) // d * (1 if x >= 0 else -1)


def rounded(x, d):
    return (abs(x) + d // 2) // d * (1 if x >= 0 else -1)


def dot(a, b):
    return sum(x * y for x, y in zip(a, b)) >> 20


def predict_attitude(newer, rate, ahead):
    one = 1 << 20
    a = [256 * x for x in newer.a]
    b = [max(-one, min(one, quotient((r0 + r1) * ahead * one, 4800000000))) for r0, r1 in zip(newer.r, rate)]
    aa, bb, ab = dot(a, a), dot(b, b), dot(a, b)
    direct, shadow = one + (aa * bb >> 20) - 2 * ab, aa + bb + 2 * ab
    sums = [(one - bb) * a[i] + (one - aa) * b[i] + 2 * (a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2]) for i in range(3)]
    return [rounded(s, 256 * direct) if direct >= shadow else rounded(-s, 256 * shadow) for s in sums]


def read_motion(bits, tick, newer, older, previous_stamp):
    n = newer or ORIGIN
    o = older or n
    t, gap = previous_stamp, n.t - o.t
    if not bits.bits(1):
        if newer:
            t = n.t + (gap * (tick - n.tick) // (n.tick - o.tick) if 0 < gap < 2**22 and tick - n.tick < 2**16 else 0)
        t += signed(bits.sized(2))
    ahead = t - n.t if newer and 0 < t - n.t < 2**22 else 0
    behind = gap if ahead and 0 < gap < 2**22 and ahead <= 8 * gap else 0
    stretch = behind and 256 * ahead // behind

    def corrected(k, predicted):
        scale = bits.rice(k)
        return tuple(x + (scale and signed(bits.sized(3) if scale == 15 else bits.rice(scale - 1))) for x in predicted)

    def travel(v0, v1, span):
        return quotient((v0 + v1) * span * 256, 1000000)

    r = corrected(2, [n.r[i] + rounded((n.r[i] - o.r[i]) * stretch, 512) for i in range(3)])
    a = corrected(1, predict_attitude(n, r, ahead))
    v = corrected(2, [n.v[i] + rounded((n.v[i] - o.v[i]) * stretch, 256) for i in range(3)])
    missed = [(n.p[i] - o.p[i]) * 256 - travel(o.v[i], n.v[i], behind) for i in range(3)]
    moved = [travel(n.v[i], v[i], ahead) * 256 + missed[i] * stretch for i in range(3)]
    p = corrected(1, [n.p[i] + rounded(moved[i], 65536) for i in range(3)])
    return Motion(tick, t, p, v, a, r)


class Entity:
    def __init__(self, number):
        self.number, self.parts, self.versions = number, [b""] * 3, {}

    def name(self):
        description = Reader(self.parts[0])
        description.varint(), description.varint()
        return description.text().decode()

    def teleported_at(self):
        description = Reader(self.parts[0])
        description.varint(), description.varint(), [description.text() for _ in range(4)]
        return description.bits(64) if description.left and description.bits(8) & 1 else None


def read_snapshot(bits, slots):
    """For packets that come in order, as they do over loopback. Returns the entities that it finished."""
    finished = []
    tick, slot, stamp = bits.varint(), -1, 0
    kind, parts, has_motion, gaps = 0, 0, 1, [0, 0, 0]
    for _ in range(bits.bits(16)):
        slot += 1
        if not bits.bits(1):
            slot = (slot + bits.sized(0)) % 65536
            if not bits.bits(1) and (kind := bits.bits(2)) != 2:
                parts, has_motion = bits.bits(3), bits.bits(1)
                gaps = [bits.sized(1) for _ in range(3 * has_motion)]
        if kind == 2:
            slots.pop(slot, None)
            continue
        if kind in (1, 3):
            slots.setdefault(slot, Entity(bits.sized(2) << 32 | bits.sized(2)))
        entity = slots[slot]
        for part in (part for part in range(3) if parts >> part & 1):
            size, patch, old = bits.sized(2), bits.bits(1), entity.parts[part]
            entity.parts[part] = bytes(bits.bits(8) if not patch or bits.bits(1) else old[i] for i in range(size))
        if has_motion:
            version = tick - gaps[0]
            newer = gaps[1] and entity.versions[version - gaps[1]]
            older = gaps[2] and entity.versions[version - gaps[1] - gaps[2]]
            entity.versions[version] = read_motion(bits, version, newer, older, stamp)
            stamp = entity.versions[version].t
        if kind == 3:
            finished.append(slots.pop(slot))
    return finished


def read_inputs(body):
    """Return the tick of the newest report, and for each tick its payload and its view."""
    tick = body.signed()
    confirmed, inputs, payload, view = tick + body.signed(), {}, b"", (0, 0, 0)
    while body.left:
        flags = body.bits(8)
        payload = body.text() if flags & 1 else payload
        view = (view[0] + body.signed(), view[1] + body.signed(), body.varint()) if flags & 2 else view
        inputs[tick + len(inputs)] = payload, view if flags & 2 else None
    return confirmed, inputs


def read_report(body):
    tick, flags = body.signed(), body.bits(8)
    report = {"tick": tick}
    if flags & 1:
        report["newest"] = tick + body.signed()
    if flags & 2:
        report["tightest"] = tick + body.signed(), body.signed()
    if flags & 4:
        report["entity"], mask = body.varint(), body.bits(16)
        report["state"] = [struct.unpack(">d", body.bytes(8))[0] if mask >> bit & 1 else 0 for bit in range(13)]
    if flags & 8:
        report["teleported"] = body.signed()
    if flags & 16:
        report["private"] = body.text()
    return report


def watch(sock, secret, enough):
    """Join the server that `sock` is connected to, and return the handshake and entities once `enough(entities)`."""
    shake = Handshake(os.urandom(32), os.urandom(32), secret)
    sock.send(shake.hello())
    sock.send(shake.hello(sock.recv(1200)[14:]))
    sock.send(shake.confirm(sock.recv(1200), b"second"))
    slots, sent, expected = {}, 0, 0
    while not enough(slots.values()):
        packet = sock.recv(1200)
        number = int.from_bytes(packet[5:8], "big")
        assert number == expected, "loopback has lost a packet"
        expected += 1
        frames, reply = Reader(unseal(shake.receiving, number, packet[:8], packet[8:])), b""
        frames.bits(24), frames.varint(), frames.varint()
        while frames.left >= 8:
            first = frames.bits(8)
            if first == 0x06:
                read_snapshot(frames, slots)
            elif first == 0x01:
                frames.bytes(8)  # A probe of the path's size, which our acknowledgement answers.
            else:
                assert first == 0x28, f"frame {first:#x}"
                assert frames.bits(24) == 0, "the only control message is accept"
                accept = Reader(frames.text())
                assert accept.bits(8) == 1
                accept.bits(32), accept.bits(8), accept.varint()
                shake.reset_token = accept.bytes(16)
                assert accept.bits(8) == 1, "the server has agreed to the extensions, and has resumed nothing"
                reply = b"\x28\0\0\0\x2a\x06" + bytes(41)
        sock.send(shake.packet(sent, expected.to_bytes(3, "big") + b"\0\0" + reply))
        sent += 1
    return shake, list(slots.values())


def is_reset(sock, shake):
    """Ping the server, and return whether its answer proves that it has the same key but not this connection."""
    ping = shake.packet(1 << 20, bytes(5) + b"\1" + bytes(8))
    sock.send(ping)
    while not (answer := sock.recv(1200)).startswith(b"FLKW"):
        pass
    return answer == b"FLKW\5\1" + ping[:8] + b"\4" + shake.reset_token
