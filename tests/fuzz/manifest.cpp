// Lists of checksums. No path that is accepted may leave the folder, and a list must read back as written.
#include "rainbow/manifest.hpp"
#include "fuzz/host_fuzz.hpp"

#include <algorithm>

using namespace rainbow;
using namespace rainbow::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const auto entries = attempt([&] { return parse_manifest({data, size}); });
    if (!entries) return 0;
    for (const ManifestEntry &entry : *entries) {
        const std::string parts = "/" + entry.path + "/";
        for (const char *forbidden : {"//", "/./", "/../"}) demand(parts.find(forbidden) == parts.npos);
        demand(parts.find('\0') == parts.npos && entry.digest.size() == hash_size(entry.hash));
    }
    demand(std::ranges::equal(
        *entries, parse_manifest(as_bytes(write_manifest(*entries))),
        [](const auto &a, const auto &b) { return a.path == b.path && a.digest == b.digest; }));
    return 0;
}
