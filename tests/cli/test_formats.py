"""The bytes of each stored format, and files of version 1, which must open for ever."""
import hashlib
import shutil
from pathlib import Path

import pytest
import wire
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

DEFAULT_KEY = "f0113361166e0d497a0e3338b16437eb490e63374df1164dd2d46d483407ef7c"
SMALL_KEY = "0bdaee1ba95129120b66d4c089b464ffe2c34478006e645c9e1dee13aa881dd3"
SCRYPT_COSTS = (5, 6, 7)


@pytest.fixture
def samples(rainbow):
    shutil.copytree(Path(__file__).parent / "samples-v1", rainbow.folder, dirs_exist_ok=True)
    return rainbow


def test_a_signature_field_by_field(desk):
    desk.sign("--claim", "z=é", "--claim", "a.b-c_9=", "fw.bin", env={"SOURCE_DATE_EPOCH": "86400"})
    image, signature = (desk / "fw.bin").read_bytes(), wire.block(desk / "fw.bin.rsig")
    key_tag, scheme, multivariate_key, ed25519_key = wire.unpack(wire.block(desk / "release.pub"))
    tag, message, multivariate, ed25519 = wire.unpack(signature)
    assert (key_tag, scheme, tag) == (b"rainbow-public-key-v1", b"uov-Ip-pkc", b"rainbow-signature-v1")
    statement = wire.statement_of(signature)
    assert len(statement.pop("nonce")) == 16
    assert statement == {
        "tag": b"rainbow-statement-v1", "scheme": scheme, "fingerprint": bytes.fromhex(desk.fingerprint),
        "signer": b"", "counter": 0, "kind": b"file", "hash": b"sha256",
        "digest": hashlib.sha256(image).digest(),
        "size": len(image), "claims": wire.pack(b"a.b-c_9", b"", b"name", b"fw.bin", b"time",
                                                b"1970-01-02T00:00:00Z", b"z", "é".encode())}
    Ed25519PublicKey.from_public_bytes(ed25519_key).verify(ed25519, message)
    for name, contents in (("pk", multivariate_key), ("message", message), ("sig", multivariate)):
        desk.write(name, contents)
    desk.rainbow("raw", "verify", "--scheme", scheme, "--public", "pk", "--message", "message", "--signature",
                 "sig")


def test_without_the_second_half_its_fields_are_empty(desk):
    desk.keygen("alone", "--no-hybrid")
    desk.sign("fw.bin", key="alone")
    assert [wire.unpack(wire.block(desk / name))[3] for name in ("alone.pub", "fw.bin.rsig")] == [b"", b""]


def test_another_program_can_open_a_secret_key(desk):
    seeds = wire.unpack(wire.block(desk / "release.key"))[5]
    desk.rainbow("passwd", "release.key", env={"RAINBOW_NEW_PASSPHRASE": "hunter22"})
    *header, sealed = wire.unpack(wire.block(desk / "release.key"), SCRYPT_COSTS)
    *names, log_n, r, p, salt, nonce = header
    assert names == [b"rainbow-secret-key-v1", b"uov-Ip-pkc", bytes.fromhex(desk.fingerprint), b"ed25519",
                     b"scrypt-aes-256-gcm"]
    key = hashlib.scrypt(b"hunter22", salt=salt, n=2**log_n, r=r, p=p, maxmem=256 << 20, dklen=32)
    assert AESGCM(key).decrypt(nonce, sealed, wire.pack(*header)) == seeds
    assert len(seeds) == 64 and seeds[:32] != seeds[32:]
    ed25519_key = Ed25519PublicKey.from_public_bytes(wire.unpack(wire.block(desk / "release.pub"))[3])
    ed25519_key.verify(Ed25519PrivateKey.from_private_bytes(seeds[32:]).sign(b"probe"), b"probe")


def test_old_keys_still_open(samples):
    passphrase = {"RAINBOW_PASSPHRASE": "sample"}
    assert samples("pubkey", "default.key", "-o", "default.pub", "--json", env=passphrase).json[
        "fingerprint"] == DEFAULT_KEY
    samples("verify", "-p", "default.pub", "--expect", "product=sensor", "--min-version", "1.10.0",
            "image.bin")
    assert samples("inspect", "--json", "small.key").json["files"][0]["fingerprint"] == SMALL_KEY
    samples("sign", "-k", "small.key", "image.bin")
    samples("verify", "-p", "small.pub", "image.bin")


def test_old_signatures_and_trust_files_still_open(samples):
    samples("verify", "-p", "small.pub", "-s", "image.sig", "image.bin")
    samples("verify", "--trust", "trust.json", "--manifest", "SHA256SUMS")
    blocks = samples("verify", "--trust", "trust.json", "--json", "image.bin").json["files"][0]["signatures"]
    assert [(block["fingerprint"], block.get("error", {}).get("rule")) for block in blocks] == [
        (DEFAULT_KEY, "revoked"), (SMALL_KEY, None)]


def newer(data):
    return data.replace(b"-v1", b"-v2", 1)


@pytest.mark.parametrize("name, field", [("small.pub", 0), ("small.key", 0), ("SHA256SUMS.rsig", 0),
                                         ("SHA256SUMS.rsig", 1), ("image.sig", None), ("trust.json", None)])
def test_a_newer_format_asks_for_an_upgrade(samples, name, field):
    path = samples.folder / name
    if field is None:
        path.write_bytes(newer(path.read_bytes()).replace(b'"threshold"', b'"quorum"'))
    else:
        wire.rewrite(path, lambda fields: fields.__setitem__(field, newer(fields[field]) + b"\0" * 4 * field))
    message = samples("inspect", name, code=2).err
    assert "upgrade" in message and "damaged" not in message
