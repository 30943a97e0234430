// Leaves a scoped bookmark by an exception, and runs the same code on many short threads.
#include <cyclometer.h>

#include <cstdlib>
#include <sstream>
#include <thread>

static __attribute__((noinline)) void throws()
{
    CYCLOMETER_SCOPE("thrown");
    throw 1;
}

static __attribute__((noinline)) void format()
{
    std::ostringstream out;
    out << 1.5 << 1000;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 3; i++) {
        try {
            throws();
        } catch (int) {
            continue;
        }
    }
    for (long i = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0; i > 0; i--)
        std::thread(format).join();
}
