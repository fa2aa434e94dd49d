// What a client can send the service: HTTP, cut into pieces of the first byte's size, and the JSON inside it.
// The same bytes also stand for a service's answer to the client, and for a configuration.
#include "service/access.hpp"
#include "service/http/codec.hpp"

#include <cstdlib>

namespace {

using namespace rainbow;
using namespace rainbow::service;

void require(bool condition) {
    if (!condition) std::abort();
}

template <class Parse>
void allowing_refusal(Parse parse) {
    try {
        parse();
    } catch (const Problem &problem) {
        require(problem.status() >= 400 && problem.status() < 500);
        Json::parse(*problem.response().body);
    }
}

void read_body(std::string_view body) {
    allowing_refusal([&] { VerifyRequest::parse(body); });
    std::optional<SignRequest> request;
    allowing_refusal([&] { request = SignRequest::parse(body); });
    if (!request) return;
    // What was accepted can be signed, and means the same after a trip through the client's encoding.
    Statement{"scheme", request->key, {}, {}, 0, request->subject}.encode();
    require(SignRequest::parse(one_line(request->to_json())).subject == request->subject);
}

void read_requests(std::string_view text, size_t piece) {
    RequestReader reader;
    for (bool in_body = false; !text.empty(); text.remove_prefix(std::min(piece, text.size()))) {
        reader.add(text.substr(0, piece));
        for (;; in_body = !in_body) {
            if (in_body) {
                const std::optional<std::string> body = reader.body();
                if (!body) break;
                require(body->size() <= max_body_size);
                read_body(*body);
            } else {
                const std::optional<RequestHead> head = reader.head();
                if (!head) break;
                allowing_refusal([&] { require(!Access().authenticate(*head)); });
            }
        }
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    const std::string_view text = as_text({data + 1, size - 1});
    allowing_refusal([&] { read_requests(text, data[0] + 1U); });
    read_body(text);
    try {
        if (ResponseReader reader; !reader.add(text)) reader.add({});
    } catch (const Error &) {
        // A clean refusal.
    }
    try {
        Config::parse(as_bytes(text), ".");
    } catch (const Error &) {
        // Likewise.
    }
    return 0;
}
