// The emulator's ELF reader must load an image or refuse it, and what it loads must fit the chip.
#include "core/errors.hpp"
#include "core/image.hpp"
#include "core/memory_map.hpp"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int file = memfd_create("image", MFD_CLOEXEC);
    if (ftruncate(file, 0) || pwrite(file, data, size, 0) != ssize_t(size)) abort();
    try {
        const emu::Image image("/proc/self/fd/" + std::to_string(file));
        for (const auto &[address, bytes] : image.segments())
            if (!emu::in_flash(address, bytes.size()) && !emu::in_ram(address, bytes.size())) abort();
        if (image.describe(8).empty()) abort();
    } catch (const emu::SetupError &) {
        return 0;
    }
    return 0;
}
