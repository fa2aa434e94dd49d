// A small image takes about as long to hash as a key takes to load, so the two go side by side.
#pragma once

#include "rainbow/digest.hpp"

#include <future>
#include <optional>
#include <thread>

namespace rainbow::cli {

class EarlyDigest {
public:
    using Digests = std::optional<std::vector<Digest>>;

    // Starts the default hash on another core, if there is one and the file is worth it.
    void start(const std::string &path);
    // Nothing if it was not started. Throws what hashing threw.
    Digests take();

private:
    std::future<Digests> result_;
    std::jthread worker_;
};

} // namespace rainbow::cli
