// The device's verifier and the host's must agree on every key and binary signature.
//
// An input is a byte of options, three bytes that spoil the key, and a list of edits to a good signature.
// With `sign_again`, the edits go to the statement before it is signed, which reaches the checks behind the
// signature.
#include "verifier/agreement.hpp"

namespace {

using namespace agreement;
using rainbow::ByteView;

enum Option {
    sign_again = 1,
    hybrid = 2,
    allow_weak = 4,
    expect = 8,
    minimum = 16,
    flip_key = 32,
    cut_key = 64
};

// Each edit is a 16-bit place and a byte. The place's top bits say whether to replace, insert or erase.
void edit(Bytes &bytes, ByteView edits) {
    for (; edits.size() >= 3 && !bytes.empty(); edits = edits.subspan(3)) {
        const auto place = static_cast<size_t>((edits[0] & 63) << 8 | edits[1]) % bytes.size();
        const auto at = bytes.begin() + static_cast<ptrdiff_t>(place);
        if (edits[0] < 128)
            *at = edits[2];
        else if (edits[0] < 192)
            bytes.insert(at + 1, edits[2]);
        else
            bytes.erase(at);
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const rainbow::Scheme scheme = rainbow::Scheme::parse("rainbow-I-circumzenithal");
    static const TestKey keys[] = {{scheme, false}, {scheme, true}};
    static const rainbow::Claims claims{{"product", "sensor"}, {"version", "1.10.0-rc.1+abc"}};
    static const Question good[] = {keys[0].question({1, 2, 3}, claims), keys[1].question({1, 2, 3}, claims)};
    if (size < 4) return 0;
    const unsigned options = data[0];
    const size_t which = (options & hybrid) != 0 ? 1 : 0;
    const ByteView edits(data + 4, size - 4);

    Question question = good[which];
    question.allow_weak = (options & allow_weak) != 0;
    if ((options & expect) != 0) question.expected = {{"product", "sensor"}};
    if ((options & minimum) != 0) question.min_version = "1.10.0-beta.2";
    if ((options & sign_again) != 0) {
        Bytes statement = keys[which].statement(question.image, claims).encode();
        edit(statement, edits);
        question.signature = keys[which].sign(statement);
    } else {
        edit(question.signature, edits);
    }
    // A key has its structure at its two ends.
    const size_t place = (data[1] & 1) != 0 ? question.key.size() - 1 - data[2] : data[2];
    if ((options & flip_key) != 0) question.key[place] ^= data[3];
    if ((options & cut_key) != 0) question.key.resize(place);
    ask_both(question);
    return 0;
}
