// Serves one token to QEMU's usb-redir device, so that a real kernel drives it.
#include "front/commands.hpp"
#include "front/rig.hpp"

#include <sys/socket.h>
#include <usbredirparser.h>

#include <algorithm>

namespace emu {
namespace {

using namespace usb;

// What the protocol calls the "usb host": the side that has the device.
class Bridge {
public:
    Bridge(Token &token, Descriptor socket) : token_(token), socket_(std::move(socket)) {
        if (!parser_) throw std::bad_alloc();
        connect_callbacks();
        uint32_t capabilities[USB_REDIR_CAPS_SIZE] = {};
        // xHCI refuses a device without the last three.
        for (const int capability :
             {usb_redir_cap_connect_device_version, usb_redir_cap_ep_info_max_packet_size,
              usb_redir_cap_64bits_ids, usb_redir_cap_32bits_bulk_length})
            usbredirparser_caps_set_cap(capabilities, capability);
        usbredirparser_init(parser(), "rainbow-token-emu " RAINBOW_VERSION, capabilities, USB_REDIR_CAPS_SIZE,
                            usbredirparser_fl_usb_host);
        token_.on_attach = [this] { announce(); };
        token_.on_detach = [this] {
            if (std::exchange(announced_, false)) usbredirparser_send_device_disconnect(parser());
        };
    }

    // False once QEMU has gone.
    bool receive() {
        const bool open = usbredirparser_do_read(parser()) == 0;
        if (failure_) std::rethrow_exception(failure_);
        return open;
    }

    bool flush() { return usbredirparser_do_write(parser()) == 0; }
    pollfd awaited() {
        return {socket_.get(), short(POLLIN | (usbredirparser_has_data_to_write(parser()) ? POLLOUT : 0)), 0};
    }

private:
    usbredirparser *parser() { return parser_.get(); }

    // No exception may pass through the parser.
    template <auto Method, class... Arguments>
    static void call(void *user, Arguments... arguments) {
        Bridge &self = *static_cast<Bridge *>(user);
        try {
            if (!self.failure_) (self.*Method)(arguments...);
        } catch (...) {
            self.failure_ = std::current_exception();
        }
    }

    template <class... Arguments>
    static void unsupported(void *user, Arguments...) {
        static_cast<Bridge *>(user)->failure_ =
            std::make_exception_ptr(SetupError("usb-redir: only control and bulk transfers are served"));
    }

    static int moved(ssize_t result) {
        return result > 0 ? int(result) : result < 0 && errno == EAGAIN ? 0 : -1;
    }

    void connect_callbacks() {
        usbredirparser &p = *parser_;
        p.priv = this;
        p.log_func = [](void *, int level, const char *message) {
            if (level <= usbredirparser_warning) note(message);
        };
        p.read_func = [](void *user, uint8_t *data, int size) {
            return moved(recv(static_cast<Bridge *>(user)->socket_.get(), data, size_t(size), 0));
        };
        p.write_func = [](void *user, uint8_t *data, int size) {
            return moved(send(static_cast<Bridge *>(user)->socket_.get(), data, size_t(size), MSG_NOSIGNAL));
        };
        p.hello_func = call<&Bridge::hello>;
        p.reset_func = call<&Bridge::reset>;
        p.set_configuration_func = call<&Bridge::set_configuration>;
        p.get_configuration_func = call<&Bridge::get_configuration>;
        p.set_alt_setting_func = call<&Bridge::set_alternative>;
        p.get_alt_setting_func = call<&Bridge::get_alternative>;
        p.cancel_data_packet_func = call<&Bridge::cancel>;
        p.control_packet_func = call<&Bridge::control>;
        p.bulk_packet_func = call<&Bridge::bulk>;
        // The token has no endpoint that the other requests could be for, but the parser calls them
        // unchecked.
        const auto refuse = [](auto &callback) { callback = unsupported; };
        refuse(p.start_iso_stream_func), refuse(p.stop_iso_stream_func), refuse(p.iso_packet_func);
        refuse(p.start_interrupt_receiving_func), refuse(p.stop_interrupt_receiving_func),
            refuse(p.interrupt_packet_func);
        refuse(p.alloc_bulk_streams_func), refuse(p.free_bulk_streams_func);
    }

    void hello(usb_redir_hello_header *) {
        greeted_ = true;
        announce();
    }

    void describe_interface() {
        const DeviceInfo &device = token_.device();
        usb_redir_interface_info_header interfaces{};
        interfaces.interface_count = 1;
        interfaces.interface_class[0] = device.interface_class[0];
        interfaces.interface_subclass[0] = device.interface_class[1];
        interfaces.interface_protocol[0] = device.interface_class[2];
        usbredirparser_send_interface_info(parser(), &interfaces);

        usb_redir_ep_info_header endpoints{};
        std::ranges::fill(endpoints.type, usb_redir_type_invalid);
        const auto add = [&](const DeviceInfo::Endpoint &endpoint) {
            const int slot = (endpoint.address & 0x80) >> 3 | (endpoint.address & 15);
            endpoints.type[slot] = endpoint.type;
            endpoints.max_packet_size[slot] = endpoint.packet_bytes;
        };
        add({0x00, usb_redir_type_control, device.device[7]});
        add({0x80, usb_redir_type_control, device.device[7]});
        std::ranges::for_each(device.endpoints, add);
        usbredirparser_send_ep_info(parser(), &endpoints);
    }

    void announce() {
        if (!greeted_ || !token_.attached() || std::exchange(announced_, true)) return;
        describe_interface();
        const DeviceInfo &device = token_.device();
        const Bytes &raw = device.device;
        usb_redir_device_connect_header header{usb_redir_speed_full,
                                               raw[4],
                                               raw[5],
                                               raw[6],
                                               device.vendor_id,
                                               device.product_id,
                                               uint16_t(raw[12] | raw[13] << 8)};
        usbredirparser_send_device_connect(parser(), &header);
    }

    // QEMU keeps SET_ADDRESS to itself, so the emulator's own host gives the address again.
    void reset() { token_.reset_bus(); }

    uint8_t status_of(const std::optional<Bytes> &reply) const {
        return reply ? usb_redir_success : token_.attached() ? usb_redir_stall : usb_redir_ioerror;
    }

    void set_configuration(uint64_t id, usb_redir_set_configuration_header *request) {
        const auto reply = token_.control({TO_DEVICE, SET_CONFIGURATION, request->configuration, 0, 0});
        if (reply) describe_interface();
        usb_redir_configuration_status_header answer{status_of(reply), request->configuration};
        usbredirparser_send_configuration_status(parser(), id, &answer);
    }

    void get_configuration(uint64_t id) {
        const auto reply = token_.control({FROM_DEVICE, GET_CONFIGURATION, 0, 0, 1});
        usb_redir_configuration_status_header answer{status_of(reply),
                                                     reply && !reply->empty() ? reply->front() : uint8_t{0}};
        usbredirparser_send_configuration_status(parser(), id, &answer);
    }

    void set_alternative(uint64_t id, usb_redir_set_alt_setting_header *request) {
        const auto reply = token_.control({TO_INTERFACE, SET_INTERFACE, request->alt, request->interface, 0});
        usb_redir_alt_setting_status_header answer{status_of(reply), request->interface, request->alt};
        usbredirparser_send_alt_setting_status(parser(), id, &answer);
    }

    void get_alternative(uint64_t id, usb_redir_get_alt_setting_header *request) {
        const auto reply = token_.control({FROM_INTERFACE, GET_INTERFACE, 0, request->interface, 1});
        usb_redir_alt_setting_status_header answer{status_of(reply), request->interface,
                                                   reply && !reply->empty() ? reply->front() : uint8_t{0}};
        usbredirparser_send_alt_setting_status(parser(), id, &answer);
    }

    void cancel(uint64_t id) { token_.cancel(id); }

    Bytes take(uint8_t *data, int size) {
        Bytes bytes(data, data + size);
        usbredirparser_free_packet_data(parser(), data);
        return bytes;
    }

    void control(uint64_t id, usb_redir_control_packet_header *header, uint8_t *data, int size) {
        const SetupPacket setup{header->requesttype, header->request, header->value, header->index,
                                header->length};
        const auto reply = token_.control(setup, take(data, size));
        Bytes received = reply.value_or(Bytes());
        header->status = status_of(reply);
        if (!reply || setup.to_host()) header->length = uint16_t(received.size());
        usbredirparser_send_control_packet(parser(), id, header, received.empty() ? nullptr : received.data(),
                                           int(received.size()));
    }

    void bulk(uint64_t id, usb_redir_bulk_packet_header *header, uint8_t *data, int size) {
        Transfer transfer;
        transfer.id = id;
        transfer.endpoint = header->endpoint;
        transfer.length = size_t(header->length_high) << 16 | header->length;
        transfer.data = take(data, size);
        transfer.finished = [this](const Transfer &done, Transfer::Status status) {
            // In the order of Transfer::Status.
            constexpr uint8_t STATUSES[] = {usb_redir_success, usb_redir_stall, usb_redir_babble,
                                            usb_redir_cancelled, usb_redir_ioerror};
            usb_redir_bulk_packet_header answer{done.endpoint, STATUSES[size_t(status)], uint16_t(done.moved),
                                                0, uint16_t(done.moved >> 16)};
            Bytes received = done.in() ? done.data : Bytes();
            usbredirparser_send_bulk_packet(parser(), done.id, &answer,
                                            received.empty() ? nullptr : received.data(),
                                            int(received.size()));
        };
        if (!token_.device().endpoint(transfer.endpoint))
            return transfer.finished(transfer, Transfer::Status::Gone);
        token_.submit(std::move(transfer));
    }

    Token &token_;
    Descriptor socket_;
    std::unique_ptr<usbredirparser, void (*)(usbredirparser *)> parser_{usbredirparser_create(),
                                                                        usbredirparser_destroy};
    bool greeted_ = false, announced_ = false;
    std::exception_ptr failure_;
};

} // namespace

int redir_command(const Options &options) {
    Rig rig(options);
    const Listener listener(options.socket);
    std::optional<Bridge> bridge;
    while (!rig.take_signal()) {
        const auto due = rig.advance();
        if (bridge && !bridge->flush()) break;
        pollfd event = bridge ? bridge->awaited() : pollfd{listener.get(), POLLIN, 0};
        rig.wait({&event, 1}, due);
        if (!event.revents) continue;
        if (bridge && !bridge->receive()) break;
        if (bridge) continue;
        if (Descriptor socket = listener.accept()) bridge.emplace(rig.tokens[0], std::move(socket));
    }
    return 0;
}

} // namespace emu
