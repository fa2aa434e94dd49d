import hashlib

import pytest
import wire

IMAGE = bytes(range(256)) * 40


class Desk:
    """A folder with the key pair `release` and the file fw.bin in it."""

    def __init__(self, rainbow):
        self.rainbow = rainbow
        self.folder = rainbow.folder
        self.fingerprint = self.keygen("release")
        self.write("fw.bin", IMAGE)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, contents):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def keygen(self, name, *options):
        scheme = [] if "--scheme" in options else ["--scheme", "uov-Ip-pkc"]
        self.rainbow("keygen", "-o", name, "--no-passphrase", *scheme, *options)
        return self.fingerprint_of(name)

    def fingerprint_of(self, name):
        return hashlib.sha256(wire.block(self / f"{name}.pub")).hexdigest()

    def sign(self, *words, key="release", **options):
        return self.rainbow("sign", "-k", f"{key}.key", *words, **options)

    def append_block(self, name, key, *claims):
        """As anyone who can write to the signature file may."""
        block = self.sign("-o", "-", *(f"--claim={claim}" for claim in claims), name, key=key).stdout
        with open(self / f"{name}.rsig", "ab") as file:
            file.write(block)

    def verify(self, *words, **options):
        return self.rainbow("verify", "-p", "release.pub", *words, **options)

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def refuses(self, code, *words, saying=(), **options):
        """The command must give one message that has each of `saying`, and change no file."""
        before = self.snapshot()
        result = self.rainbow(*words, code=code, **options)
        messages = [line for line in result.err.splitlines()
                    if line.startswith(("rainbow: error: ", "rainbow: rejected: "))]
        assert len(messages) == 1, result.err
        for part in [saying] if isinstance(saying, str) else saying:
            assert part in result.err
        assert self.snapshot() == before
        return result

    def refuses_to_verify(self, code, *words, **options):
        return self.refuses(code, "verify", "-p", "release.pub", *words, **options)

    def refuses_to_sign(self, *words, **options):
        return self.refuses(2, "sign", "-k", "release.key", *words, **options)


@pytest.fixture
def desk(rainbow):
    return Desk(rainbow)


@pytest.fixture
def signed(desk):
    desk.sign("--claim", "product=sensor", "--claim", "version=1.10.0", "fw.bin")
    return desk
