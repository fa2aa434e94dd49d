#include "front/options.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

#include <getopt.h>
#include <wordexp.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string_view>

namespace emu {

const char *const USAGE =
    R"(A virtual EFM32GG11B that runs the token's firmware. It protects no key: use it for tests.

usage: rainbow-token-emu run --state FILE [--state FILE]... [OPTION]... -- COMMAND...
       rainbow-token-emu link --state FILE [OPTION]...
       rainbow-token-emu redir --state FILE --socket PATH [OPTION]...
       rainbow-token-emu control SOCKET CONTROL...
       rainbow-token-emu bench [BENCH-OPTION]... ELF

  run       plug the tokens in, so that COMMAND finds them with libusb
  link      serve one token on standard input and output, for --token emu:FILE
  redir     serve one token to QEMU's usb-redir device
  control   send a control to a running emulator; the control 'help' lists them
  bench     run a semihosting Cortex-M4 program and count its cycles

options (also read from RAINBOW_EMU_OPTIONS):
  --state FILE       the token's flash; a missing file is a blank token
  --firmware ELF     the image to run in place of token.elf
  --wait SECONDS     how long to wait for a state file that is in use
  --seed N           make the TRNG and all other randomness repeatable
  --serial PATH      link PATH to the token's virtual COM port
  --control SOCKET   listen for controls
  --do CONTROL       apply a control before power-up
  --fast             neither price nor check data addresses: faster, and counts read low

bench options:
  --profile          list the cycles of each function, while DWT_CYCCNT runs
  --max-cycles N     give up after N cycles
  --engine           add the chip's peripherals, such as the CRYPTO engine
  --trace-digest     print a digest of the addresses in each marked region
  --trace-log FILE   also write those addresses, to compare with diff
  --fast, --seed N   as above
)";

namespace {

using Text = const std::string &;

struct Flag {
    const char *name;
    std::string_view commands;
    int argument;
    void (*apply)(Options &, Text);
};

double parse_seconds(Text text) {
    char *end = nullptr;
    const double seconds = strtod(text.c_str(), &end);
    if (text.empty() || *end || !(seconds >= 0 && seconds <= 1e9))
        throw SetupError("--wait must be a number of seconds, not '" + text + "'");
    return seconds;
}

constexpr std::string_view TOKENS = "run link redir", ALL = "run link redir bench";

const Flag FLAGS[] = {
    {"state", TOKENS, required_argument, [](Options &o, Text v) { o.states.push_back(v); }},
    {"firmware", TOKENS, required_argument, [](Options &o, Text v) { o.firmware = v; }},
    {"wait", TOKENS, required_argument, [](Options &o, Text v) { o.wait_seconds = parse_seconds(v); }},
    {"serial", TOKENS, required_argument, [](Options &o, Text v) { o.serials.push_back(v); }},
    {"control", TOKENS, required_argument, [](Options &o, Text v) { o.control_socket = v; }},
    {"do", TOKENS, required_argument, [](Options &o, Text v) { o.controls.push_back(v); }},
    {"socket", "redir", required_argument, [](Options &o, Text v) { o.socket = v; }},
    {"seed", ALL, required_argument, [](Options &o, Text v) { o.seed = parse_number(v, "--seed"); }},
    {"fast", ALL, no_argument, [](Options &o, Text) { o.fast = true; }},
    {"profile", "bench", no_argument, [](Options &o, Text) { o.profile = true; }},
    {"engine", "bench", no_argument, [](Options &o, Text) { o.engine = true; }},
    {"trace-digest", "bench", no_argument, [](Options &o, Text) { o.trace_digest = true; }},
    {"trace-log", "bench", required_argument, [](Options &o, Text v) { o.trace_log = v; }},
    {"max-cycles", "bench", required_argument,
     [](Options &o, Text v) { o.max_cycles = parse_number(v, "--max-cycles"); }},
    {"help", ALL, no_argument, [](Options &o, Text) { o.command = "help"; }},
};

// Applies the options in argv[1...], and returns the operands.
std::vector<std::string> apply_flags(Options &options, int argc, char **argv) {
    std::vector<option> table;
    for (const Flag &flag : FLAGS) table.push_back({flag.name, flag.argument, nullptr, 0});
    table.push_back({});
    optind = opterr = 0;
    const char *mode = options.command == "run" ? "+:" : ":"; // COMMAND's options are its own
    for (int result = 0, index = 0; (result = getopt_long(argc, argv, mode, table.data(), &index)) != -1;) {
        if (result == ':') throw SetupError(std::string(argv[optind - 1]) + " needs a value");
        if (result != 0) {
            const std::string flag = optopt ? std::string{'-', char(optopt)} : argv[optind - 1];
            throw SetupError("unknown option " + flag + "; see --help");
        }
        const Flag &flag = FLAGS[index];
        if (flag.commands.find(options.command) == std::string_view::npos)
            throw SetupError(std::string("--") + flag.name + " does not apply to " + options.command);
        flag.apply(options, optarg ? optarg : "");
        if (options.command == "help") return {};
    }
    return {argv + optind, argv + argc};
}

void apply_environment(Options &options) {
    const char *text = getenv("RAINBOW_EMU_OPTIONS");
    if (!text || !*text) return;
    wordexp_t split{};
    if (wordexp(text, &split, WRDE_NOCMD)) throw SetupError("RAINBOW_EMU_OPTIONS cannot be split into words");
    std::vector<std::string> words{""};
    words.insert(words.end(), split.we_wordv, split.we_wordv + split.we_wordc);
    wordfree(&split);
    std::vector<char *> argv(words.size());
    std::transform(words.begin(), words.end(), argv.begin(), [](std::string &word) { return word.data(); });
    if (!apply_flags(options, int(argv.size()), argv.data()).empty())
        throw SetupError("RAINBOW_EMU_OPTIONS may hold only options");
}

void require(bool condition, const char *complaint) {
    if (!condition) throw SetupError(complaint);
}

} // namespace

Options parse_options(int argc, char **argv) {
    require(argc > 1, "no command given; see --help");
    Options options;
    const std::string command = options.command = argv[1];
    if (command == "help" || command == "--help" || command == "-h") {
        options.command = "help";
    } else if (command == "--version") {
        options.command = "version";
    } else if (command == "control") {
        require(argc > 3, "control needs a socket and a control; see --help");
        options.operands = {argv + 2, argv + argc};
    } else if (command == "bench") {
        options.operands = apply_flags(options, argc - 1, argv + 1);
        if (options.command == "help") return options;
        options.trace_digest |= !options.trace_log.empty();
        require(options.operands.size() == 1, "bench needs exactly one ELF file");
        require(!(options.fast && options.trace_digest),
                "a trace needs the data addresses that --fast skips");
    } else if (command == "run" || command == "link" || command == "redir") {
        apply_environment(options);
        options.operands = apply_flags(options, argc - 1, argv + 1);
        if (options.command == "help") return options;
        require(!options.states.empty(), "no token given: add --state FILE");
        require(options.serials.size() <= options.states.size(),
                "there are more --serial than --state options");
        require(command != "run" || !options.operands.empty(), "run needs a command, after --");
        require(command == "run" || options.operands.empty(), "only run takes a command");
        require(command == "run" || options.states.size() == 1, "only run serves more than one token");
        require(command != "redir" || !options.socket.empty(), "redir needs --socket PATH");
    } else {
        throw SetupError("unknown command '" + command + "'; see --help");
    }
    return options;
}

} // namespace emu
