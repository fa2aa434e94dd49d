#pragma once

#include "front/options.hpp"
#include "front/socket.hpp"
#include "token/token.hpp"

#include <poll.h>

#include <deque>

namespace emu {

// What every front end shares: the tokens, the control socket, and the one place that waits.
class Rig {
public:
    // Opens the state files and applies --do. The firmware first runs in `advance`.
    explicit Rig(const Options &options);

    // Runs each token for a moment. Returns when the first is due again.
    WallClock::time_point advance();
    // Waits until `latest`, a control, a signal, or an event on one of `watched`, whose `revents` it sets.
    void wait(std::span<pollfd> watched, WallClock::time_point latest);
    // The last SIGINT, SIGTERM or SIGHUP since the previous call, or 0.
    int take_signal() { return std::exchange(signal_, 0); }

private:
    struct Client {
        Descriptor socket;
        std::string received;
    };

    bool serve(Client &client);

    Descriptor signals_;
    int signal_ = 0;
    Image image_;

public:
    std::deque<Token> tokens;

private:
    std::optional<Listener> listener_;
    std::list<Client> clients_;
};

// The path of token.elf, or of the image that --firmware names.
std::string find_firmware(const Options &options);

} // namespace emu
