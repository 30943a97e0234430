/* What the files that write a profile share. */
#pragma once

#include "profile/recording/internal.h"
#include "profile/warning.h"
#include "profile/writer.h"
#include "profile/writing/database.h"

struct source_file {
    bool ran;
    time_t module_time; /* when the oldest module that ran code from it was built */
};

struct writer {
    struct recorder *recorder;
    struct database *database;
    uint64_t guessed_instructions;
    struct spinning spinning;
    struct names paths;              /* of source files; a file's id is 1 + its number here */
    ARRAY(struct source_file) files; /* by that number */
    struct map file_of;              /* by the address of a path in an image */
};

/* Puts a file's id and a line, or two NULLs. Returns the file, valid until the next call; or NULL. */
struct source_file *put_line(struct writer *writer, struct inserter *row, struct source_line line);

/* Gives the instructions their final ids, in the order of the table `instruction`. */
void order_instructions(struct recorder *recorder);

struct source_line line_of_region(const struct region *region);

void write_warnings(struct writer *writer, const struct run_facts *facts);
void write_aliases(struct writer *writer); /* and names stripped functions that were called by name */
void write_code(struct writer *writer);
void write_costs(struct writer *writer);  /* and counts `guessed_instructions` */
void write_data(struct writer *writer);   /* after order_instructions */
void write_slices(struct writer *writer); /* likewise */
void write_series(struct writer *writer);
void write_objects(struct writer *writer);
void write_cores(struct writer *writer);
void write_sharing(struct writer *writer);
void write_files(struct writer *writer); /* after the last put_line */
