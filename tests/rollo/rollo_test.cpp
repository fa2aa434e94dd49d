#include "hash/sha2.h"
#include "known_answers.h"
#include "rainbow/kem.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <random>
#include <sstream>

namespace {

using Bytes = std::vector<uint8_t>;

rb_bytes view(const Bytes &bytes) {
    return {bytes.data(), bytes.size()};
}

rb_buffer room(Bytes &bytes) {
    return {bytes.data(), bytes.size()};
}

void flip(Bytes &bytes, size_t bit) {
    bytes[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
}

Bytes from_hex(const std::string &hex) {
    Bytes bytes;
    for (size_t i = 0; i < hex.size(); i += 2)
        bytes.push_back(static_cast<uint8_t>(std::stoi(hex.substr(i, 2), nullptr, 16)));
    return bytes;
}

struct Set {
    const char *name;
    size_t n, m, d, r, public_size, secret_size;
};

constexpr Set sets[] = {
    {"rollo-plus-I-128", 83, 67, 8, 7, 696, 150},    {"rollo-plus-I-192", 97, 79, 8, 8, 958, 176},
    {"rollo-plus-I-256", 113, 97, 9, 9, 1371, 238},  {"rollo-plus-II-128", 189, 83, 8, 7, 1961, 272},
    {"rollo-plus-II-192", 193, 97, 8, 8, 2341, 290}, {"rollo-plus-II-256", 211, 97, 9, 8, 2559, 348},
};

std::vector<const rb_backend *> backends() {
    std::vector<const rb_backend *> all;
    while (const rb_backend *next = rb_backend_at(all.size())) all.push_back(next);
    return all;
}

// Every call gets the least working memory, off alignment, and must leave nothing in it.
class Rollo : public testing::TestWithParam<std::tuple<const rb_backend *, Set>> {
protected:
    rb_status keygen() {
        return call(RB_KEM_KEYGEN,
                    [&] { return rb_kem_keygen(&context, kem, room(public_key), room(secret_key)); });
    }

    rb_status encapsulate() {
        return call(RB_KEM_ENCAPSULATE, [&] {
            return rb_kem_encapsulate(&context, kem, room(ciphertext), room(sent), view(public_key));
        });
    }

    rb_status decapsulate() {
        return call(RB_KEM_DECAPSULATE, [&] {
            return rb_kem_decapsulate(&context, kem, room(received), view(secret_key), view(ciphertext));
        });
    }

    // A key whose basis is 1, x, ..., x^(d-1) and whose h1 is 1, so that the syndrome is the ciphertext. That
    // spans the first `powers` powers of x, and `strays` random vectors. So E is the first powers - d + 1
    // powers.
    void craft(size_t powers, size_t strays) {
        secret_key.assign(set.secret_size, 0);
        ciphertext.assign(set.public_size, 0);
        for (size_t i = 0; i < set.d; i++) flip(secret_key, i * set.m + i);
        flip(secret_key, (set.d * set.m + 7) / 8 * 8);
        for (size_t i = 0; i < powers; i++) flip(ciphertext, (set.n - 1 - i) * set.m + i);
        for (size_t bit = 0; bit < strays * set.m; bit++)
            if (random() & 1) flip(ciphertext, bit);
    }

    const rb_backend *const backend = std::get<0>(GetParam());
    const Set set = std::get<1>(GetParam());
    const rb_kem *const kem = rb_kem_find(set.name, strlen(set.name));
    Bytes public_key = Bytes(set.public_size), secret_key = Bytes(set.secret_size);
    Bytes ciphertext = Bytes(set.public_size), sent = Bytes(32), received = Bytes(32);

    std::mt19937 random{1};
    std::deque<uint8_t> scripted; // drawn before any random byte
    size_t memory_withheld = 0;
    rb_context context{backend, {}, draw, nullptr, this};

private:
    static bool draw(void *user, uint8_t *out, size_t size) {
        auto &self = *static_cast<Rollo *>(user);
        for (size_t i = 0; i < size; i++) {
            if (self.scripted.empty()) self.scripted.push_back(static_cast<uint8_t>(self.random()));
            out[i] = self.scripted.front();
            self.scripted.pop_front();
        }
        return true;
    }

    template <typename Call>
    rb_status call(rb_kem_operation operation, Call run) {
        constexpr uint8_t filler = 0xa5;
        Bytes work(1 + rb_kem_work_size(backend, kem, operation) - memory_withheld, filler);
        context.work = {work.data() + 1, work.size() - 1};
        const rb_status status = run();
        EXPECT_TRUE(
            std::all_of(work.begin(), work.end(), [](uint8_t byte) { return byte == 0 || byte == filler; }));
        return status;
    }
};

TEST_P(Rollo, GivesTheKnownAnswer) {
    EXPECT_TRUE(rollo_gives_known_answer(backend, kem));
}

TEST_P(Rollo, MatchesTheModelsVectors) {
    std::ifstream file(VECTORS);
    int cases = 0;
    for (std::string line, kind, name, first, second; std::getline(file, line);) {
        std::istringstream(line) >> kind >> name >> first >> second;
        if (name != set.name) continue;
        cases++;
        if (kind == "reject") {
            secret_key = from_hex(first);
            ciphertext = from_hex(second);
            EXPECT_EQ(decapsulate(), RB_REJECTED);
            continue;
        }
        std::ranges::copy(from_hex(first), std::back_inserter(scripted));
        ASSERT_EQ(keygen(), RB_OK);
        ASSERT_EQ(encapsulate(), RB_OK);
        ASSERT_EQ(decapsulate(), RB_OK);
        EXPECT_TRUE(scripted.empty());
        EXPECT_EQ(received, sent);
        Bytes all, digest(RB_SHA256);
        for (const Bytes &part : {public_key, secret_key, ciphertext, sent})
            all.insert(all.end(), part.begin(), part.end());
        rb_sha2_digest(digest.data(), &rb_portable_symmetric, RB_SHA256, all.data(), all.size());
        EXPECT_EQ(digest, from_hex(second));
    }
    EXPECT_EQ(cases, 3);
}

TEST_P(Rollo, BothSidesAgree) {
    for (int i = 0; i < 5; i++) {
        ASSERT_EQ(keygen(), RB_OK);
        ASSERT_EQ(encapsulate(), RB_OK);
        ASSERT_EQ(decapsulate(), RB_OK);
        EXPECT_EQ(received, sent);
    }
}

TEST_P(Rollo, ASmallSyndromeSpaceDecodes) {
    ASSERT_EQ(keygen(), RB_OK);
    // The error's basis is taken from the key's, so many of their products coincide.
    scripted.assign(secret_key.data(), secret_key.data() + (set.r * set.m + 7) / 8);
    ASSERT_EQ(encapsulate(), RB_OK);
    ASSERT_EQ(decapsulate(), RB_OK);
    EXPECT_EQ(received, sent);
}

TEST_P(Rollo, TheDecoderAcceptsUpToItsLimitsAndNoFurther) {
    Bytes basis((set.r * set.m + 7) / 8), expected(32);
    for (size_t i = 0; i < set.r; i++) flip(basis, i * set.m + i);
    rb_sha2_digest(expected.data(), &rb_portable_symmetric, RB_SHA256, basis.data(), basis.size());
    const size_t powers = set.d + set.r - 1, most_strays = set.r * set.d - powers;

    for (const size_t strays : {size_t{0}, most_strays}) {
        craft(powers, strays);
        EXPECT_EQ(decapsulate(), RB_OK);
        EXPECT_EQ(received, expected);
    }
    for (const auto &[count, strays] :
         {std::pair<size_t, size_t>{powers, most_strays + 1}, {powers + 1, 0}, {powers - 1, 0}, {0, 0}}) {
        craft(count, strays);
        received = expected;
        EXPECT_EQ(decapsulate(), RB_REJECTED) << count << " powers and " << strays << " strays";
        EXPECT_EQ(received, Bytes(32));
    }
}

TEST_P(Rollo, DiscardedDrawsLeaveNoTrace) {
    ASSERT_EQ(keygen(), RB_OK);
    const Bytes expected = public_key;
    const auto script = [&](size_t width, auto is_set) {
        Bytes rows((set.d * width + 7) / 8);
        for (size_t bit = 0; bit < set.d * width; bit++)
            if (is_set(bit / width, bit % width)) flip(rows, bit);
        scripted.insert(scripted.end(), rows.begin(), rows.end());
    };
    // The last row is the sum of the others; it is independent; the same for the patterns; and h1 is zero.
    const auto dependent = [&](size_t row, size_t column) {
        return row + 1 < set.d ? row == column : column < row;
    };
    script(set.m, dependent);
    script(set.m, [&](size_t row, size_t column) { return column == set.m - 1 - row; });
    script(2 * set.n, dependent);
    script(2 * set.n, [&](size_t row, size_t column) { return column == 2 * set.n - 1 - row; });
    random.seed(1);
    ASSERT_EQ(keygen(), RB_OK);
    EXPECT_EQ(public_key, expected);
}

TEST_P(Rollo, WrongLengthsAndSpareBitsAreRefused) {
    ASSERT_EQ(keygen(), RB_OK);
    ASSERT_EQ(encapsulate(), RB_OK);
    for (Bytes *each : {&public_key, &secret_key, &ciphertext, &sent, &received}) {
        each->push_back(0);
        if (each == &public_key || each == &secret_key) {
            EXPECT_EQ(keygen(), RB_BAD_LENGTH);
        }
        EXPECT_EQ(each == &public_key || each == &sent ? encapsulate() : decapsulate(), RB_BAD_LENGTH);
        each->pop_back();
    }
    const size_t basis_bits = set.d * set.m, basis_end = (basis_bits + 7) / 8 * 8;
    for (const auto &[each, bit] : {std::pair{&public_key, set.n * set.m},
                                    {&ciphertext, set.n * set.m},
                                    {&secret_key, basis_bits},
                                    {&secret_key, basis_end + set.d * set.n}}) {
        if (bit % 8 == 0) continue;
        flip(*each, bit);
        EXPECT_EQ(each == &public_key ? encapsulate() : decapsulate(), RB_MALFORMED) << bit;
        flip(*each, bit);
    }
}

TEST_P(Rollo, AFailedCallWritesNothing) {
    const auto expect_failure = [&](rb_status status) {
        EXPECT_EQ(keygen(), status);
        EXPECT_EQ(encapsulate(), status);
        for (const Bytes &each : {public_key, secret_key, ciphertext, sent})
            EXPECT_EQ(each, Bytes(each.size()));
    };
    context.progress = [](void *) { return false; };
    expect_failure(RB_CANCELLED);
    EXPECT_EQ(decapsulate(), RB_CANCELLED);
    scripted.assign(100000, 0);
    expect_failure(RB_NO_RANDOM);
    context.random = [](void *, uint8_t *, size_t) { return false; };
    expect_failure(RB_NO_RANDOM);
    context.random = nullptr;
    expect_failure(RB_NO_RANDOM);
    memory_withheld = 1;
    expect_failure(RB_NO_MEMORY);
}

INSTANTIATE_TEST_SUITE_P(, Rollo, testing::Combine(testing::ValuesIn(backends()), testing::ValuesIn(sets)),
                         [](const auto &test) {
                             std::string name = rb_backend_name(std::get<0>(test.param)) + std::string("_") +
                                                std::get<1>(test.param).name;
                             std::replace(name.begin(), name.end(), '-', '_');
                             return name;
                         });

TEST(RolloSets, AreFoundByTheirExactNames) {
    for (size_t i = 0; i < std::size(sets); i++) EXPECT_STREQ(rb_kem_name(rb_kem_at(i)), sets[i].name);
    EXPECT_EQ(rb_kem_at(std::size(sets)), nullptr);
    EXPECT_EQ(rb_kem_find("rollo-plus-I-128", 15), nullptr);
}

} // namespace
