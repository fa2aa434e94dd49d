#pragma once

#include "core/descriptor.hpp"

#include <string>

namespace emu {

// A Unix socket that only this user can reach. Its name goes when it does.
class Listener {
public:
    explicit Listener(std::string path);
    ~Listener();
    Listener(const Listener &) = delete;
    Listener &operator=(const Listener &) = delete;

    int get() const { return socket_.get(); }
    // Empty if nobody is waiting. The connection does not block.
    Descriptor accept() const;

private:
    std::string path_;
    Descriptor socket_;
};

// Empty, with errno set, on failure.
Descriptor connect_to(const std::string &path);

} // namespace emu
