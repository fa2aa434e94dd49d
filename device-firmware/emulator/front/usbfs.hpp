#pragma once

#include "token/token.hpp"

#include <glib-object.h>
#include <umockdev.h>

#include <deque>
#include <map>

namespace emu {

template <class T>
std::shared_ptr<T> adopt(T *object) {
    return {object, [](T *owned) { g_clear_object(&owned); }};
}

// One open file of a client program, which is blocked in an ioctl until that is completed.
using Client = std::shared_ptr<UMockdevIoctlClient>;

// Linux's /dev/bus/usb/BBB/DDD for one attachment of a token: the ioctls that libusb uses.
class Usbfs {
public:
    explicit Usbfs(Token &token) : token_(token) {}

    void handle(const Client &client);
    // Answers the clients that wait for a transfer, and forgets closed files. Returns when it is next needed.
    WallClock::time_point tidy();
    // The token has left. Finished transfers can still be collected, as libusb hangs otherwise.
    void disconnect() { connected_ = false; }

private:
    using Memory =
        std::shared_ptr<UMockdevIoctlData>; // a copy of a client's, written back when it is returned
    struct Urb {
        uintptr_t address; // in the client
        Memory header, buffer;
    };
    struct File {
        std::map<uint64_t, Urb> pending; // by transfer id
        std::deque<Urb> finished;
        bool found_nothing = false; // in its last ioctl
        Client held;                // while its ioctl is left unanswered
        WallClock::time_point held_until;
        // umockdev tells of a killed client only by dropping it.
        std::unique_ptr<GWeakRef, void (*)(GWeakRef *)> alive{new GWeakRef{}, [](GWeakRef *reference) {
                                                                  g_weak_ref_clear(reference);
                                                                  delete reference;
                                                              }};
    };

    void answer(const Client &client, File &file);
    // Each returns the ioctl's result, or a negated errno.
    int dispatch(const Client &client, File &file);
    int claim(const Client &client, unsigned interface);
    int release(const Client &client);
    int request(const SetupPacket &setup);
    int control(const SetupPacket &setup, uint8_t *data);
    int control_now(const Client &client);
    int submit(const Client &client, File &file);
    int submit_bulk(File &file, const Urb &urb);
    int discard(const Client &client, File &file);
    int reap(const Client &client, File &file);
    void cancel_all(File &file);

    Token &token_;
    std::map<const UMockdevIoctlClient *, File> files_;
    const UMockdevIoctlClient *claimant_ = nullptr;
    uint64_t transfers_ = 0;
    bool connected_ = true;
};

} // namespace emu
