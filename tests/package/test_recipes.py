"""Runs the commands in the docs."""
import shutil

import pytest
import yaml  # type: ignore
from installed import SECRETS, code_blocks, with_token

MAKEFILE = "dist:\n\tmkdir dist\n\techo image > dist/sensor.bin\n\techo notes > dist/NOTES\n"


@pytest.fixture
def project(rainbow):
    (rainbow.folder / "Makefile").write_text(MAKEFILE)
    return rainbow


@pytest.fixture
def with_key_file(project):
    project.shell("mkdir keys; rainbow keygen -o keys/release --no-passphrase\n"
                  "rainbow trust add keys/release.pub --require product=sensor --trust trust.json")
    return project


def signed_version(project, *words):
    result = project("verify", "--trust", "trust.json", "--json", *words).json
    return result.get("manifest", result["files"][0])["claims"]["version"]


def test_the_walk_through_a_release(project):
    with_token(project, "make dist\n" + "".join(code_blocks("releasing.md", "sh")))
    assert signed_version(project, "--manifest", "dist/SHA256SUMS", "--complete") == "1.10.0"
    project("verify", "-p", "keys/release.pub", "-s", "dist/sensor.sig", "dist/sensor.bin")


def test_the_readme(rainbow):
    (rainbow.folder / "firmware.bin").write_bytes(b"image")
    result = rainbow.shell("".join(code_blocks("../README.md", "sh")), env=SECRETS)
    assert result.out.count("firmware.bin: OK") == 2


def test_github_actions(project):
    with_token(project,
               "rainbow token init; mkdir keys; rainbow keygen -o keys/release --token usb --no-backup\n"
               "rainbow trust add keys/release.pub --trust trust.json")
    for step in yaml.safe_load(code_blocks("recipes.md", "yaml")[0])["jobs"]["release"]["steps"]:
        # A step sees only the secrets that it asks for.
        withheld = {name: "" for name in SECRETS if name not in step.get("env", {})}
        if "run" in step:
            with_token(project, step["run"], env={"GITHUB_REF_NAME": "v2.1.0", **withheld})
    assert signed_version(project, "--manifest", "dist/SHA256SUMS") == "v2.1.0"


def test_gitlab(with_key_file):
    project = with_key_file
    project("passwd", "keys/release.key", env={"RAINBOW_NEW_PASSPHRASE": SECRETS["RAINBOW_PASSPHRASE"]})
    shutil.move(project.folder / "keys/release.key", project.folder / "variable")
    for line in yaml.safe_load(code_blocks("recipes.md", "yaml")[1])["release"]["script"]:
        project.shell(line, env={"CI_COMMIT_TAG": "v2.1.0", "RELEASE_KEY": "variable", **SECRETS})
    assert signed_version(project, "--manifest", "dist/SHA256SUMS") == "v2.1.0"


def test_make(with_key_file):
    (with_key_file.folder / "sign.mk").write_text(code_blocks("recipes.md", "make")[0])
    with_key_file.shell("make dist; make -f sign.mk signed VERSION=3.0")
    assert signed_version(with_key_file, "dist/sensor.bin") == "3.0"


def test_cmake(with_key_file):
    (with_key_file.folder / "CMakeLists.txt").write_text(code_blocks("recipes.md", "cmake")[0])
    (with_key_file.folder / "main.c").write_text("int main(void) { return 0; }\n")
    with_key_file.shell("cmake -G Ninja -B out; cmake --build out")
    assert signed_version(with_key_file, "out/sensor") == "1.10.0"


def test_rotating_a_key(with_key_file):
    project = with_key_file
    project.shell("make dist; rainbow sign -k keys/release.key --claim product=sensor --claim version=1 "
                  "--manifest dist/SHA256SUMS dist; cp dist/SHA256SUMS.rsig old.rsig")
    project.shell("".join(code_blocks("recipes.md", "sh")), env=SECRETS)
    assert signed_version(project, "--manifest", "dist/SHA256SUMS") == "1"
    old = project("verify", "--trust", "trust.json", "--manifest", "dist/SHA256SUMS", "-s", "old.rsig",
                  code=1)
    assert "replaced by next" in old.err


def test_the_sample_trust_file(rainbow):
    [sample] = code_blocks("formats.md", "json")
    assert rainbow("inspect", "--json", "-", stdin=sample.encode()).json["files"][0]["type"] == "trust"
