// A list of checksums line by line, with what its entries no longer show.
#pragma once

#include "rainbow/manifest.hpp"

namespace rainbow {

struct ListLine {
    ManifestEntry entry;
    size_t number;
    // The tool that wrote it showed that the name is meant just so: by escaping it, by ending it with a zero
    // byte, or by "./" before "-".
    bool literal;
};

// As parse_manifest.
std::vector<ListLine> parse_list_lines(ByteView contents);

inline constexpr const char *how_to_make_a_list = "run `sha256sum FILE... > SUMS` in the list's own folder, "
                                                  "or `rainbow sign --manifest FOLDER/SUMS FOLDER`";

} // namespace rainbow
