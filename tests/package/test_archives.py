"""The .deb and the tarball."""
import subprocess

import pytest
from installed import BUILD, run_the_main_job

CONTENTS = ["share/man/man1/rainbow-sign.1.gz", "share/bash-completion/completions/rainbow",
            "share/zsh/vendor-completions/_rainbow", "share/fish/vendor_completions.d/rainbow.fish",
            "lib/udev/rules.d/70-rainbow-token.rules", "share/rainbow/token.elf",
            "share/doc/rainbow/copyright"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], check=True)
    return folder


def test_lintian_accepts_the_deb(rainbow, packages):
    [deb] = packages.glob("*.deb")
    assert rainbow.run(["lintian", "--fail-on", "error,warning", deb]).out == ""


@pytest.mark.parametrize("pattern, unpack",
                         [("*.deb", "dpkg-deb -x {} root"), ("*.tar.gz", "tar -xf {} -C root")])
def test_an_unpacked_copy_does_the_main_job(rainbow, packages, pattern, unpack):
    [package] = packages.glob(pattern)
    rainbow.shell("mkdir root; " + unpack.format(package))
    [prefix] = (rainbow.folder / "root").iterdir()
    assert [name for name in CONTENTS if not (prefix / name).is_file()] == []
    run_the_main_job(rainbow, prefix)
