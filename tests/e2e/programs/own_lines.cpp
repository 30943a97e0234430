// Its time goes to code that is inlined from the library's headers.
#include <algorithm>
#include <vector>

__attribute__((noipa)) long total_of(const std::vector<long> &numbers, int times)
{
    long total = 0;
    for (int time = 0; time < times; time++)
        total += *std::max_element(numbers.begin() + time, numbers.end()); // the line
    return total;
}

int main()
{
    return total_of(std::vector<long>(4000, 1), 200) != 200;
}
