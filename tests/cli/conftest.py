import contextlib
import hashlib
import os
import subprocess
import time

import pytest
import wire

IMAGE = bytes(range(256)) * 40
PASSPHRASE = "correct horse"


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

    def traced(self, command, *injections):
        """The words that have strace fail, delay or interrupt some of the program's system calls."""
        if self.rainbow.run(["strace", "true"], code=None).code != 0:
            pytest.skip("programs cannot be traced here")
        return ["strace", "-o", "/dev/null", *(f"--inject={each}" for each in injections),
                "rainbow", "-q", *command.split()]

    def tampered(self, command, *injections):
        return self.rainbow.run(self.traced(command, *injections), code=None)

    @contextlib.contextmanager
    def waiting_for_passphrase(self, *words, option="--passphrase-file", secret=PASSPHRASE, code=0):
        """Runs the body while the command waits, as it would for a person. Gives a list for its messages."""
        os.mkfifo(self / "gate")
        job = subprocess.Popen([self.rainbow.bin / "rainbow", *words, option, "gate"], cwd=self.folder,
                               env=self.rainbow.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                               text=True)
        said = []
        while job.poll() is None:
            with contextlib.suppress(OSError):
                gate = os.open(self / "gate", os.O_WRONLY | os.O_NONBLOCK)
                break
            time.sleep(0.01)
        assert job.poll() is None, job.stderr.read()
        os.remove(self / "gate")
        with open(gate, "w") as pipe:
            yield said
            pipe.write(secret)
        said.append(job.communicate(timeout=120)[1])
        assert job.returncode == code, said

    def lock_key(self, name, passphrase=PASSPHRASE):
        self.rainbow("passwd", f"{name}.key", env={"RAINBOW_NEW_PASSPHRASE": passphrase})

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
