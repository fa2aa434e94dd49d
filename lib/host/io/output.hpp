// Writing files so that a full disk or a signal leaves all of them or none, and nothing precious is lost.
#pragma once

#include "io/input.hpp"

#include <set>

namespace rainbow {

enum class Access { shared, owner_only };

enum class Existing {
    refuse,  // for a new key
    replace, // anything but a key
    update,  // a new state of the same thing: follows a link, and keeps the mode of a shared file
};

// "-" is standard output. It, devices and pipes are written in place, just before the files appear.
class Outputs {
public:
    // No output may be one of `inputs`, by any name or link, unless it is an update.
    explicit Outputs(std::span<const std::string> inputs = {});

    void protect(const std::string &input);

    // Throws if `path` could not be added, so that a command can fail before it asks or changes anything.
    void check(const std::string &path, Existing existing) const;
    void add(const std::string &path, ByteView contents, Existing existing, Access access = Access::shared);
    // Writes what was added since the last commit.
    void commit();

    struct File {
        std::string path;
        Secret contents;
        Existing existing;
        Access access;
    };

private:
    std::set<std::pair<uint64_t, uint64_t>> inputs_; // device and inode
    std::set<std::string> claimed_;
    std::vector<File> files_;
};

// Makes commands that read, change and write the same files take turns, where the file system has locks.
class FolderLocks {
public:
    explicit FolderLocks(std::span<const std::string> files);

private:
    std::vector<Descriptor> held_;
};

void write_all(int descriptor, ByteView bytes, const std::string &name);

} // namespace rainbow
