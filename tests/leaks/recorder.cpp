#include "leaks/recorder.hpp"

#include <algorithm>

namespace leaks {

using emu::Cpu;

Recorder::Recorder(Cpu &cpu, const emu::Image &image)
    : Trace(cpu, nullptr, [](const Result &) {}), cpu_(cpu), image_(image) {
    on_mark(BEGIN);
    on_mark(PAUSE);
    cpu_.observer = this;
}

Recorder::~Recorder() {
    cpu_.observer = nullptr;
}

void Recorder::fix_argument(const std::string &function, int index) {
    const uint32_t address = image_.symbol(function).address;
    roles_[address] = FIXED_ARGUMENT;
    arguments_[address] = index;
}

void Recorder::switch_recording() {
    const auto inside = [&](Role role) {
        return std::ranges::find(calls_, role, &Call::role) != calls_.end();
    };
    on_mark(inside(FOLLOWED) && !inside(LEFT_OUT) ? RESUME : PAUSE);
}

void Recorder::enter(Role role, uint32_t address) {
    if (role == FIXED_ARGUMENT) return cpu_.set(arguments_.at(address), 0);
    calls_.push_back({role, cpu_.get(Cpu::LR) & ~1u, cpu_.get(Cpu::SP)});
    switch_recording();
}

void Recorder::on_block(const emu::Block &block) {
    constexpr uint64_t MILESTONE_INSTRUCTIONS = 64;
    while (!calls_.empty() && block.address == calls_.back().return_address &&
           cpu_.get(Cpu::SP) == calls_.back().stack) {
        if (calls_.back().role == SOLVER) recording_.retries += cpu_.get(Cpu::R0) ? '+' : '-';
        calls_.pop_back();
        switch_recording();
    }
    if (roles_[block.address]) enter(roles_[block.address], block.address);
    if (so_far().instructions - last_milestone_ >= MILESTONE_INSTRUCTIONS) {
        last_milestone_ = so_far().instructions;
        recording_.milestones.emplace_back(so_far().digest, block.address);
    }
    Trace::on_block(block);
}

Recorder::Recording Recorder::finish() {
    recording_.trace = so_far();
    return std::move(recording_);
}

std::string Recorder::Recording::first_difference(const Recording &other, const emu::Image &image) const {
    if (trace.digest == other.trace.digest) return {};
    const auto differs = std::ranges::mismatch(milestones, other.milestones).in1;
    if (differs == milestones.begin() || differs == milestones.end()) return "the traces differ at one end";
    return "the traces part between " + image.describe(std::prev(differs)->second) + " and " +
           image.describe(differs->second);
}

} // namespace leaks
