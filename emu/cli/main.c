/* Picks the command. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"

static const struct command *const commands[] = {
    &run_command,  &bench_command, &report_command, &annotate_command, &explain_command, &export_command,
    &diff_command, &check_command, &sweep_command,  &block_command,    &cpus_command,    &calibrate_command,
};

const char *argp_program_version = "cyclometer " CYCLOMETER_VERSION;

static void print_usage(FILE *out)
{
    fputs("Usage: cyclometer COMMAND [OPTION...]\n"
          "Runs a program on a model of a CPU, and says where every cycle and cache miss went.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExample:\n"
          "  gcc -O2 -g main.c && cyclometer run ./a.out\n"
          "  cyclometer report --by line\n\n"
          "'cyclometer COMMAND --help' describes a command; 'cyclometer --version' gives the version.\n",
          out);
}

/* Complains, and returns NULL, if there is none of that name. */
static const struct command *find_command(const char *name)
{
    enum { MOST_TYPOS = 2 };
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(name, commands[i]->name))
            return commands[i];
        nearest_offer(&nearest, commands[i]->name);
    }
    if (nearest.distance <= MOST_TYPOS)
        complain("there is no command '%s'. Did you mean '%s'?", name, nearest.name);
    else
        complain("there is no command '%s'. To profile a program: cyclometer run PROGRAM", name);
    return NULL;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    const char *name = argv[1];
    if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
        print_usage(stdout);
        return STATUS_OK;
    }
    if (text_equal(name, "--version") || text_equal(name, "-V")) {
        puts(argp_program_version);
        return STATUS_OK;
    }

    const struct command *command = find_command(name);
    if (!command)
        return STATUS_BAD_INPUT;

    static char full_name[32];
    snprintf(full_name, sizeof full_name, "cyclometer %s", command->name);
    argv[1] = full_name;
    argp_err_exit_status = STATUS_BAD_INPUT;
    return command->main(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN);             /* A write past 'ulimit -f' then fails, as on a full disk. */
    mallopt(M_MMAP_THRESHOLD, 256 << 10); /* An outgrown table then goes back to the system. */
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write to standard output: %s", strerror(errno));
    return status;
}
