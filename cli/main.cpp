#include "base/log.hpp"
#include "commands/commands.hpp"
#include "frame/program.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/resource.h>

namespace {

void start_trace() {
    static spdlog::logger logger("rainbow", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger.set_pattern("%n: %H:%M:%S.%e %v");
    logger.set_level(spdlog::level::debug);
    rainbow::set_log_sink(
        [](const std::string &line) { logger.log(spdlog::level::debug, spdlog::string_view_t(line)); });
}

} // namespace

int main(int argc, char **argv) {
    // A core dump could hold seeds or a passphrase.
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    return rainbow::cli::run_program(rainbow::cli::root_command(), argc, argv, start_trace);
}
