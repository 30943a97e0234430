// C++, newlib and semihosting: exceptions, containers, arithmetic, a file and the console.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <vector>

__attribute__((noinline)) static int checked(int value)
{
    if (value % 50 == 49)
        throw std::range_error("too near to fifty");
    return value * 7919 % 101;
}

int main()
{
    std::map<int, long long> counts;
    std::vector<float> roots;
    for (int i = 0; i < 200; i++) {
        try {
            counts[checked(i) % 5] += 3000000007LL * i / (i % 7 + 1);
            roots.push_back(std::sqrt(static_cast<float>(checked(i))));
        } catch (const std::exception &error) {
            std::printf("%d is %s\n", i, error.what());
        }
    }
    std::sort(roots.begin(), roots.end());
    for (auto [key, count] : counts)
        std::printf("%d %lld %.6f %.12g\n", key, count, roots[key * 30], std::exp(std::sin(key)));

    char word[16] = "";
    std::FILE *file = std::fopen("written.txt", "w+");
    std::fputs("one two three", file);
    std::fseek(file, 4, SEEK_SET);
    std::fscanf(file, "%15s", word);
    std::fclose(file);
    std::printf("%s %d %d\n", word, std::remove("written.txt"), std::fopen("written.txt", "r") == nullptr);
    return 3;
}
