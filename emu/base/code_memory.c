#include "base/code_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "base/host_cache.h"

enum { CHUNK_SIZE = HOST_HUGE_PAGE, CODE_ALIGNMENT = 16 };

/* Private memory for a chunk, at an address that a huge page can have. */
static uint8_t *map_aligned(void *wish)
{
    uint8_t *start = mmap(wish, 2 * CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start % CHUNK_SIZE;
    munmap(start, before);
    munmap(start + before + CHUNK_SIZE, CHUNK_SIZE - before);
    return start + before;
}

/* From there, generated code can call ours directly. */
static void *near_our_code(void)
{
    enum { DISTANCE = 64 << 20, PLACES = 400 };
    static _Atomic unsigned count;
    uintptr_t below = DISTANCE + (uintptr_t)(count++ % PLACES) * 2 * CHUNK_SIZE;
    return (void *)align_down((uintptr_t)map_aligned - MIN(below, (uintptr_t)map_aligned), CHUNK_SIZE);
}

/* A large program's code overflows the host's TLB, and shared memory gets no huge pages. So a chunk that is
 * full gives way to a private copy, in one step, which a thread that is running it cannot notice. If that
 * fails, it stays as it is. */
static void seal_last(struct code_memory *memory)
{
    uint8_t *copy = map_aligned(NULL);
    if (copy) {
        madvise(copy, CHUNK_SIZE, MADV_HUGEPAGE);
        memcpy(copy, memory->writable, memory->used);
        if (mprotect(copy, CHUNK_SIZE, PROT_READ | PROT_EXEC) != 0 ||
            mremap(copy, CHUNK_SIZE, CHUNK_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED,
                   memory->chunks.items[memory->chunks.count - 1]) == MAP_FAILED)
            munmap(copy, CHUNK_SIZE);
    }
    munmap(memory->writable, CHUNK_SIZE);
}

/* System V memory, since a memfd would count against the limit on the size of files. */
static bool add_chunk(struct code_memory *memory, struct error *error)
{
    int segment = shmget(IPC_PRIVATE, CHUNK_SIZE, S_IRWXU);
    if (segment < 0)
        return error_set(error, "cannot get shared memory for generated code: %s", strerror(errno));
    uint8_t *writable = shmat(segment, NULL, 0), *executable = map_aligned(near_our_code());
    bool made = writable != MAP_FAILED && executable &&
                shmat(segment, executable, SHM_RDONLY | SHM_REMAP) == executable &&
                mprotect(executable, CHUNK_SIZE, PROT_READ | PROT_EXEC) == 0;
    int cause = errno;
    shmctl(segment, IPC_RMID, NULL); /* It lasts while it is attached. */
    if (!made) {
        shmdt(writable);
        if (executable)
            munmap(executable, CHUNK_SIZE);
        return error_set(error, "cannot make executable memory for generated code: %s", strerror(cause));
    }
    if (memory->writable)
        seal_last(memory);
    *array_push(&memory->chunks) = executable;
    memory->writable = writable;
    memory->used = 0;
    return true;
}

void code_memory_release(struct code_memory *memory)
{
    array_each(chunk, &memory->chunks)
        munmap(*chunk, CHUNK_SIZE);
    if (memory->writable)
        munmap(memory->writable, CHUNK_SIZE);
    free(memory->chunks.items);
}

uint8_t *code_memory_reserve(struct code_memory *memory, size_t size, struct error *error)
{
    if ((!memory->writable || memory->used + size > CHUNK_SIZE) && !add_chunk(memory, error))
        return NULL;
    return memory->writable + memory->used;
}

const uint8_t *code_memory_next(const struct code_memory *memory)
{
    return memory->chunks.items[memory->chunks.count - 1] + memory->used;
}

const uint8_t *code_memory_keep(struct code_memory *memory, size_t size)
{
    const uint8_t *start = code_memory_next(memory);
    memory->used += align_up(size, CODE_ALIGNMENT);
    return start;
}
