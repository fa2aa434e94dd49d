import json
import os
from pathlib import Path

import pytest
from m4_programs import run_program

PROGRAMS = sorted(path.stem for path in Path(os.environ["RAINBOW_FIRMWARE_DIR"]).glob("bench-*.elf"))


def test_there_are_benchmarks():
    assert "bench-rainbow-I-classic" in PROGRAMS


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_benchmark_checks_its_results_and_reports(program):
    options = ["--engine"] if "-engine-" in program else ["--fast"]
    rows = [json.loads(line) for line in run_program(program, *options)]
    assert {"sign", "verify"} <= {row["op"] for row in rows}
    assert all(program.endswith(row["scheme"]) and row["cycles"] > 0 and row["stack"] > 0 for row in rows)
