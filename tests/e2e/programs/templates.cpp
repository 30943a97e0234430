// Long names that begin alike: two maps, a hash table and a sort, and a virtual call with many targets.
#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#ifndef WORDS
#define WORDS 2000
#endif

struct Step {
    virtual ~Step() = default;
    virtual unsigned apply(unsigned value) const = 0;
};

// Step N goes round N + 1 times.
template <unsigned N> struct Mix final : Step {
    unsigned apply(unsigned value) const override
    {
        for (unsigned round = 0; round <= N; round++)
            __asm__ volatile("imul $5, %0, %0" : "+r"(value));
        return value + N;
    }
};

template <unsigned... N>
static std::vector<std::unique_ptr<Step>> make_steps(std::integer_sequence<unsigned, N...>)
{
    std::vector<std::unique_ptr<Step>> steps;
    (steps.push_back(std::make_unique<Mix<N>>()), ...);
    return steps;
}

__attribute__((noipa)) static unsigned apply_all(const std::vector<std::unique_ptr<Step>> &steps,
                                                 unsigned value)
{
    for (const auto &step : steps)
        value = step->apply(value);
    return value;
}

int main()
{
    const auto steps = make_steps(std::make_integer_sequence<unsigned, 12>());
    std::map<std::string, std::vector<int>> places;
    std::map<unsigned, std::string> words;
    std::unordered_map<std::string, int> counts;
    unsigned seed = 1;
    for (int place = 0; place < WORDS; place++) {
        seed = apply_all(steps, seed);
        const std::string word = "word " + std::to_string(seed >> 22);
        places[word].push_back(place);
        words[seed >> 20] = word;
        counts[word]++;
    }
    std::vector<std::pair<std::string, int>> ranking(counts.begin(), counts.end());
    std::sort(ranking.begin(), ranking.end(),
              [](const auto &a, const auto &b) { return a.second > b.second; });
    std::printf("%zu %zu %d\n", places.size(), words.size(), ranking.front().second);
}
