/* Filling a new profile's tables, a row at a time. The first failure is kept for database_close, so
 * callers need check nothing else. */
#pragma once

#include "base/error.h"
#include "profile/recording/ledger.h"

struct database;
struct inserter;

/* Creates the schema, with columns for the events, in the empty file at `path`. */
struct database *database_create(const char *path, event_set events);

/* `name` is what to call the file in a message. */
bool database_close(struct database *database, const char *name, struct error *error);

/* The inserter lives as long as the database. Give it a value for each of the table's columns in
 * turn: the last one adds the row. */
struct inserter *database_inserter(struct database *database, const char *table);

void put_number(struct inserter *inserter, uint64_t number);
void put_nonzero(struct inserter *inserter, uint64_t number); /* NULL for 0 */
void put_null(struct inserter *inserter);
void put_text(struct inserter *inserter, const char *text); /* may be NULL */
void put_bytes(struct inserter *inserter, const void *bytes, size_t size);

/* For $COUNTS. It works out the cycles, unless they are there already. */
void put_counts(struct inserter *inserter, const struct counts *counts);
