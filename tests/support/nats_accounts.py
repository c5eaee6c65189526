"""An operator, an account and a user for nats-server, signed as NATS's own tools would, with openssl."""

import base64
import binascii
import json
import os
import struct
import subprocess

OPERATOR, ACCOUNT, USER, SEED = 14 << 3, 0, 20 << 3, 18 << 3
ED25519_KEY_START = bytes.fromhex("302e020100300506032b657004220420")


def nkey(raw):
    return base64.b32encode(raw + struct.pack("<H", binascii.crc_hqx(raw, 0))).decode().rstrip("=")


def base64url(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Key:
    def __init__(self, folder, kind):
        secret = os.urandom(32)
        self.file = folder / f"{os.urandom(4).hex()}.der"
        self.file.write_bytes(ED25519_KEY_START + secret)
        public = subprocess.check_output(["openssl", "pkey", "-inform", "DER", "-in", self.file, "-pubout",
                                          "-outform", "DER"])
        self.public = nkey(bytes([kind]) + public[-32:])
        self.seed = nkey(bytes([SEED | kind >> 5, (kind & 31) << 3]) + secret)

    def issue(self, subject, **claims):
        body = {"jti": "test", "iat": 1, "iss": self.public, "sub": subject.public, "nats": {**claims, "version": 2}}
        text = ".".join(base64url(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        self.file.with_suffix(".txt").write_text(text)
        return text + "." + base64url(subprocess.check_output([
            "openssl", "pkeyutl", "-sign", "-keyform", "DER", "-inkey", self.file, "-rawin", "-in",
            self.file.with_suffix(".txt")]))


def make_accounts(folder, subjects):
    """Gives lines for nats-server's configuration, and the credentials of a user who may use only those subjects."""
    operator, account, system, user = (Key(folder, kind) for kind in (OPERATOR, ACCOUNT, ACCOUNT, USER))
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = {**unlimited, "conn": -1, "imports": -1, "exports": -1, "wildcards": True}
    jetstream = dict.fromkeys(("mem_storage", "disk_storage", "streams", "consumer"), -1)
    config = f"""
        operator: {operator.issue(operator, type="operator")}
        system_account: {system.public}
        resolver: MEMORY
        resolver_preload: {{
          {account.public}: {operator.issue(account, type="account", limits={**limits, **jetstream})}
          {system.public}: {operator.issue(system, type="account", limits=limits)}
        }}"""
    jwt = account.issue(user, type="user", pub={"allow": subjects}, sub={"allow": subjects}, **unlimited)
    return config, (f"-----BEGIN NATS USER JWT-----\n{jwt}\n------END NATS USER JWT------\n\n"
                    f"-----BEGIN USER NKEY SEED-----\n{user.seed}\n------END USER NKEY SEED------\n")
