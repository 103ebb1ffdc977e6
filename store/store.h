/* The database. One thread uses a store at a time.
 *
 * Failures are sticky, as with stdio: after one, queries find nothing and write nothing, so callers
 * need not check each. They check once, with store_check or store_commit. */
#pragma once

#include "core/error.h"

struct store;

/* Creates or migrates the database. One that is damaged, foreign or newer is left untouched. */
struct store *store_open(const char *path, struct error *error);
void store_close(struct store *store);

/* Whether every query since the last check has worked. */
bool store_check(struct store *store, struct error *error);

/* Begins a transaction, unless one is open. */
void store_begin(struct store *store);
void store_abandon(struct store *store);

/* On success the transaction is on disk; on failure none of it is. */
bool store_commit(struct store *store, struct error *error);

/* A transaction may be made up of steps, each of which can be undone alone. */
void store_begin_step(struct store *store);
void store_end_step(struct store *store, bool keep);

/* Writes a consistent and synced copy to a new, private file. Not within a transaction. */
bool store_backup(struct store *store, const char *path, struct error *error);
