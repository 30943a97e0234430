#include "base/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int command_run(char *const *command, char *const *environment, int stream, const char *path)
{
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, stream, path, O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int status, failure = posix_spawnp(&child, command[0], &streams, NULL, command, environment);
    posix_spawn_file_actions_destroy(&streams);
    errno = failure;
    return failure || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? -1 : status;
}
