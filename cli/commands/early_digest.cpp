#include "commands/early_digest.hpp"

#include "crypto/file_digest.hpp"

#include <pthread.h>
#include <sched.h>

namespace rainbow::cli {

void EarlyDigest::start(const std::string &path) {
    // Nothing large, since a failure to load the key would wait for it.
    const uint64_t size = regular_size(path).value_or(0);
    if (size < 512 << 10 || size > 16 << 20) return;

    cpu_set_t others;
    const int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof others, &others) != 0) return;
    CPU_CLR(static_cast<size_t>(own), &others);
    if (CPU_COUNT(&others) == 0) return;

    std::packaged_task<Digests()> task([path, size] {
        InputFile file(path);
        return digest_at_most(file, std::array{Hash::sha256}, size);
    });
    std::future<Digests> result = task.get_future();
    try {
        worker_ = std::jthread(std::move(task));
    } catch (const std::system_error &) {
        return; // no more threads are allowed, so the file is hashed in its turn
    }
    // Linux may queue a new thread behind its parent for longer than the whole command takes.
    pthread_setaffinity_np(worker_.native_handle(), sizeof others, &others);
    result_ = std::move(result);
}

EarlyDigest::Digests EarlyDigest::take() {
    if (!result_.valid()) return std::nullopt;
    return result_.get();
}

} // namespace rainbow::cli
