/* Strings from the guest, and random bytes for it. */
#include "base/hash.h"
#include "linux/internal.h"

void kernel_fill_random(struct kernel *kernel, void *buffer, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = random_next(&kernel->random);
        memcpy((char *)buffer + done, &bits, MIN(sizeof bits, size - done));
    }
}

int guest_read_string(struct process *process, uint64_t address, char *text, size_t size)
{
    /* Page by page, since the memory may end soon after the string does. */
    for (size_t length = 0; length < size;) {
        size_t part = MIN(size - length, GUEST_PAGE - (address + length) % GUEST_PAGE);
        if (guest_read(process, address + length, text + length, part))
            return -EFAULT;
        const char *end = memchr(text + length, '\0', part);
        if (end)
            return end - text;
        length += part;
    }
    text[size - 1] = '\0';
    return -ENAMETOOLONG;
}
