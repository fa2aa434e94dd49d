#include "release/quorum.hpp"

#include <algorithm>

namespace rainbow {
namespace {

using Group = std::vector<size_t>;
// Whether two votes can both be counted.
using Agreement = std::vector<std::vector<bool>>;

// Votes within one class exclude each other, so no group is larger than the number of classes.
std::vector<Group> exclusive_classes(const Agreement &agree, const Group &votes) {
    std::vector<Group> classes;
    for (const size_t vote : votes) {
        const auto fitting = std::ranges::find_if(classes, [&](const Group &each) {
            return std::ranges::none_of(each, [&](size_t other) { return agree[vote][other]; });
        });
        (fitting != classes.end() ? *fitting : classes.emplace_back()).push_back(vote);
    }
    return classes;
}

// Agreement is not transitive, since a block may lack a claim. So this is a search for the largest clique,
// and the bound from the classes keeps it quick for the 64 blocks of a file.
size_t largest_group(const Agreement &agree, const Group &candidates, size_t chosen, size_t best) {
    best = std::max(best, chosen);
    for (auto classes = exclusive_classes(agree, candidates);
         !classes.empty() && chosen + classes.size() > best;) {
        const size_t vote = classes.back().back();
        classes.back().pop_back();
        if (classes.back().empty()) classes.pop_back();
        Group rest;
        for (const Group &each : classes)
            std::ranges::copy_if(each, std::back_inserter(rest),
                                 [&](size_t other) { return agree[vote][other]; });
        best = largest_group(agree, rest, chosen + 1, best);
    }
    return best;
}

} // namespace

std::optional<std::string> disputed_claim(const Claims &a, const Claims &b) {
    for (const auto &[key, value] : a)
        if (const auto other = b.find(key); key != "time" && other != b.end() && other->second != value)
            return key;
    return std::nullopt;
}

std::vector<size_t> support_for(std::span<const Vote> votes) {
    Agreement agree(votes.size(), std::vector<bool>(votes.size()));
    std::vector<Group> allies(votes.size());
    for (size_t i = 0; i < votes.size(); i++)
        for (size_t j = 0; j < i; j++) {
            if (votes[i].owner == votes[j].owner || disputed_claim(*votes[i].claims, *votes[j].claims))
                continue;
            agree[i][j] = agree[j][i] = true;
            allies[i].push_back(j);
            allies[j].push_back(i);
        }
    std::vector<size_t> support(votes.size());
    std::ranges::transform(allies, support.begin(),
                           [&](const Group &each) { return largest_group(agree, each, 1, 0); });
    return support;
}

} // namespace rainbow
