// Telling whether a file is still the one that was read.
#pragma once

#include <chrono>
#include <optional>
#include <string>

struct stat;

namespace rainbow {

struct Stamp {
    uint64_t device, inode, size;
    // The second shows a writer that puts the first back.
    std::chrono::nanoseconds modified, changed;

    static Stamp of(const struct stat &status);
    // Follows links. Nothing if there is no such file.
    static std::optional<Stamp> of(const std::string &path);

    // Files are stamped by a clock that ticks every few milliseconds. After this, a write changes the stamp.
    void settle() const;
    // Throws unless the file at `path` still has this stamp.
    void require_of(const std::string &path) const;
    void require_same(const std::optional<Stamp> &now, const std::string &name) const;

    bool operator==(const Stamp &) const = default;
};

} // namespace rainbow
