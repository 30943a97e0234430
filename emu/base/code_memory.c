#include "base/code_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

enum { CHUNK_SIZE = 8 << 20, CODE_ALIGNMENT = 16, RELEASE_EVERY = 256 << 10 };

/* System V memory, since a memfd would count against the limit on the size of files. */
static bool add_chunk(struct code_memory *memory, struct error *error)
{
    int segment = shmget(IPC_PRIVATE, CHUNK_SIZE, S_IRWXU);
    if (segment < 0)
        return error_set(error, "cannot get shared memory for generated code: %s", strerror(errno));
    struct code_chunk chunk = {shmat(segment, NULL, 0), shmat(segment, NULL, SHM_RDONLY)};
    bool made = chunk.writable != MAP_FAILED && chunk.executable != MAP_FAILED &&
                mprotect((void *)chunk.executable, CHUNK_SIZE, PROT_READ | PROT_EXEC) == 0;
    int cause = errno;
    shmctl(segment, IPC_RMID, NULL); /* It lasts while it is attached. */
    if (!made) {
        shmdt(chunk.writable);
        shmdt(chunk.executable);
        return error_set(error, "cannot make executable memory for generated code: %s", strerror(cause));
    }
    *array_push(&memory->chunks) = chunk;
    memory->used = 0;
    return true;
}

void code_memory_release(struct code_memory *memory)
{
    array_each(chunk, &memory->chunks) {
        shmdt(chunk->writable);
        shmdt(chunk->executable);
    }
    free(memory->chunks.items);
}

uint8_t *code_memory_reserve(struct code_memory *memory, size_t size, struct error *error)
{
    if ((!memory->chunks.count || memory->used + size > CHUNK_SIZE) && !add_chunk(memory, error))
        return NULL;
    return memory->chunks.items[memory->chunks.count - 1].writable + memory->used;
}

const uint8_t *code_memory_keep(struct code_memory *memory, size_t size)
{
    const struct code_chunk *chunk = &memory->chunks.items[memory->chunks.count - 1];
    size_t start = memory->used;
    memory->used += align_up(size, CODE_ALIGNMENT);

    /* Pages count towards our size once for each view that maps them. Shared ones keep their content. */
    size_t finished = align_down(memory->used, RELEASE_EVERY);
    if (finished > start)
        madvise(chunk->writable, finished, MADV_DONTNEED);
    return chunk->executable + start;
}
