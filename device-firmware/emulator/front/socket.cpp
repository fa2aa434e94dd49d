#include "front/socket.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>

namespace emu {
namespace {

sockaddr_un address_of(const std::string &path) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    if (path.empty() || path.size() >= sizeof address.sun_path)
        throw SetupError(path + ": the path of a socket must have 1 to 107 bytes");
    path.copy(address.sun_path, path.size());
    return address;
}

} // namespace

Descriptor connect_to(const std::string &path) {
    const sockaddr_un address = address_of(path);
    Descriptor client(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (!client || connect(client.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address))
        return Descriptor();
    return client;
}

Listener::Listener(std::string path)
    : path_(std::move(path)), socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    const sockaddr_un address = address_of(path_);
    struct stat status {};
    if (!lstat(path_.c_str(), &status) && S_ISSOCK(status.st_mode) && !connect_to(path_) &&
        errno == ECONNREFUSED)
        unlink(path_.c_str()); // left by an emulator that was killed
    if (!socket_ || fchmod(socket_.get(), 0600) ||
        bind(socket_.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) ||
        listen(socket_.get(), 16))
        throw_errno(path_);
}

Listener::~Listener() {
    unlink(path_.c_str());
}

Descriptor Listener::accept() const {
    return Descriptor(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

} // namespace emu
