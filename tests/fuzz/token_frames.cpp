// Any bytes, and sound frames of any contents, on both ports. Without the channel's keys they must change
// nothing, and the next client must be served at once.
#include "fuzz/token_bench.hpp"

using namespace rig;

namespace {

void expect_only_frames(const Bytes &output) {
    static rb_frame_reader reader;
    rb_frame frame;
    for (rb_bytes rest = in(output); rest.size > 0;)
        require(rb_frame_read(&frame, &reader, &rest) == RB_FRAME_READY && frame.type != RB_FRAME_REPLY,
                "the token sends whole frames, and no reply to a stranger");
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static FuzzBench bench;
    SimulatedToken &token = bench.token;
    const uint64_t operations = token.flash.operations;
    for (Script script(data, size); !script.done();) {
        const uint8_t step = script.byte();
        token.port = board_port(step & 1);
        if (step & 2) {
            const uint8_t type = script.byte();
            Bytes payload = script.bytes(script.number() % (RB_FRAME_MAX_PAYLOAD + 1));
            if (step & 4) payload.resize(Client::offer().size());
            token.send(in(Frame{type, step, payload}.wire()));
        } else {
            token.send(in(script.bytes(script.number())));
        }
        if (step & 8) token.wait(RB_IDLE_LOCK_MS / 2);
        if (step & 16) token.reset_bus();
    }
    token.run();
    for (const board_port port : {BOARD_USB, BOARD_SERIAL}) {
        expect_only_frames(token.ports[port].output);
        token.ports[port].output.clear();
        token.port = port;
        const rb_info info = bench.client.hello();
        require(info.health == RB_TOKEN_OK && !info.unlocked, "the token is well, and locked");
    }
    require(token.flash.operations == operations, "a stranger cannot write to the flash");
    return 0;
}
