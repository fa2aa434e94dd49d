"""A token that has signed more than its log can hold."""


def test_the_oldest_signatures_become_older_than_the_log(rainbow):
    rainbow("token", "init")
    rainbow("keygen", "-o", "release", "--token", "emu:a.token", "--no-backup", "--no-hybrid",
            "--scheme", "rainbow-I-classic", "--allow-weak")
    names = [f"{number}.bin" for number in range(1, 2201)]
    for name in names:
        (rainbow.folder / name).touch()
    rainbow("sign", "-k", "release.key", *names)

    log = rainbow("token", "log", "--json", "--limit", "0", "1.bin.rsig", "2200.bin.rsig", code=2).json
    assert [entry["status"] for entry in log["signatures"]] == ["older", "present"]
    assert not log["complete"] and log["entries_checked"] >= 1953
    assert [entry["counter"] for entry in log["entries"]] == list(range(2201 - log["entries_checked"], 2201))
