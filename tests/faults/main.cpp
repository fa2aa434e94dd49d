// Runs the fault campaign and prints its table. docs/emulator.md gives the method.
#include "faults/campaign.hpp"

#include <fmt/core.h>

#include <set>

namespace {

using namespace faults;

const char *const USAGE = R"(usage: fault-campaign [--faults N] [--seed N] [--without-comparison]

Fails if a fault before the final comparison releases a wrong signature or a seed. With --without-comparison the
firmware's comparison is disabled, and it fails unless skipped instructions and flipped registers both do.
)";

// Each with its share of the faults, in tenths.
constexpr std::pair<Situation, size_t> SITUATIONS[] = {
    {{"from the cached key", "rainbow-I-classic", true, true}, 6},
    {{"while caching the key", "rainbow-I-classic", true, false}, 2},
    {{"from the seeds", "rainbow-I-circumzenithal", false, false}, 2},
};

struct Settings {
    uint64_t faults = 10000, seed = 1;
    bool with_comparison = true;
};

using Tally = std::array<size_t, OUTCOMES>;

struct Results {
    std::array<Tally, KINDS> before{};
    Tally after{};
};

Settings parse(const std::vector<std::string> &words) {
    Settings settings;
    for (size_t i = 0; i < words.size(); i++) {
        const std::string &flag = words[i];
        if (flag == "--without-comparison")
            settings.with_comparison = false;
        else if ((flag == "--faults" || flag == "--seed") && ++i < words.size())
            (flag == "--seed" ? settings.seed : settings.faults) =
                emu::parse_number(words[i], flag, UINT32_MAX);
        else
            throw std::runtime_error(USAGE);
    }
    if (settings.faults < 10) throw std::runtime_error("--faults must be at least 10");
    return settings;
}

void run(Results &results, const emu::Image &image, const Situation &situation, size_t count,
         const Settings &settings) {
    Campaign campaign(image, situation, settings.with_comparison);
    std::set<uint32_t> addresses;
    size_t struck = 0;
    for (const Fault &fault : campaign.draw(2 * count, settings.seed)) {
        const std::optional<Trial> trial = campaign.run(fault);
        if (!trial) continue;
        addresses.insert(fault.address);
        (trial->before_comparison ? results.before[fault.kind] : results.after)[trial->outcome]++;
        if (trial->outcome >= OTHER_STATEMENT && settings.with_comparison)
            fmt::print("{}, {} the final comparison: {}\n", OUTCOME_NAMES[trial->outcome],
                       trial->before_comparison ? "before" : "after", trial->description);
        if (++struck == count) break;
    }
    rig::require(struck == count, "most faults meet their moment");
    fmt::print("{} + Ed25519, {}: {} faults at {} of its {} instruction addresses\n", situation.scheme,
               situation.name, struck, addresses.size(), campaign.addresses());
    fflush(stdout);
}

void print_row(const std::string &name, const Tally &tally) {
    size_t total = 0;
    for (const size_t count : tally) total += count;
    fmt::print("| {} | {} |", name, total);
    for (const size_t count : tally) fmt::print(" {} |", count);
    fmt::print("\n");
}

bool report(const Results &results, bool with_comparison) {
    std::string rule = "|---|--:|";
    fmt::print("\n| Fault | Faults |");
    for (const char *name : OUTCOME_NAMES) {
        fmt::print(" {} |", name);
        rule += "--:|";
    }
    fmt::print("\n{}\n", rule);
    Tally before{};
    for (size_t kind = 0; kind < KINDS; kind++) {
        print_row(KIND_NAMES[kind], results.before[kind]);
        for (size_t outcome = 0; outcome < OUTCOMES; outcome++)
            before[outcome] += results.before[kind][outcome];
    }
    print_row("all before the final comparison", before);
    print_row("all in or after it", results.after);
    if (!with_comparison) return results.before[SKIP][WRONG] && results.before[REGISTER][WRONG];
    return before[WRONG] + before[SECRET] == 0;
}

} // namespace

int main(int argc, char **argv) try {
    const Settings settings = parse({argv + 1, argv + argc});
    const emu::Image image(rig::firmware_path("token.elf"));
    Results results;
    for (const auto &[situation, tenths] : SITUATIONS)
        run(results, image, situation, settings.faults * tenths / 10, settings);
    return report(results, settings.with_comparison) ? 0 : 1;
} catch (const std::exception &error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
