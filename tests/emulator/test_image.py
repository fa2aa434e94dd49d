import os
from pathlib import Path

import pytest

PROGRAM_ENTRY_SIZE, SECTION_ENTRY_SIZE = 42, 46


@pytest.mark.parametrize("field", [PROGRAM_ENTRY_SIZE, SECTION_ENTRY_SIZE])
def test_a_table_whose_entries_have_no_size_is_refused(rainbow, field):
    image = bytearray((Path(os.environ["RAINBOW_FIRMWARE_DIR"]) / "token.elf").read_bytes())
    image[field:field + 2] = bytes(2)
    (rainbow.folder / "bad.elf").write_bytes(image)
    assert "wrong size" in rainbow.run(["rainbow-token-emu", "bench", "bad.elf"], code=125).err
