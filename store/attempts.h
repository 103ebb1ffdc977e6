/* Attempts that may have a process: what a restarted daemon must look after. */
#pragma once

#include "core/spec.h"
#include "store/store.h"

struct attempt_record {
    char folder[80]; /* below the state folder; empty until it has a trial */
    int64_t study, trial;
    enum executor_kind executor;
    int64_t cpus;
    json_t *gpus;         /* their names; the record owns the list */
    int64_t journal_read; /* the bytes of its journal whose content is stored */
};

/* The attempt whose folder sorts next after `after`, if there is one. */
bool store_next_attempt(struct store *store, const char *after, struct attempt_record *record);
void store_save_attempt(struct store *store, const struct attempt_record *record);
void store_drop_attempt(struct store *store, const struct attempt_record *record);
