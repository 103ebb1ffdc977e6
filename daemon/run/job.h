/* An attempt as an executor sees it: a folder to hand to a supervisor. See supervisor/folder.h.
 * These functions touch the disk, and run on the pool. */
#pragma once

#include "core/process.h"
#include "core/spec.h"
#include "core/trial.h"
#include "store/studies.h"

struct job {
    char *folder;     /* its full path */
    const char *name; /* the folder's last part, which no other attempt has */
    struct spec *spec;
    const struct study_record *study;
    json_t *command, *variables; /* until it has started */

    /* The executor's own. */
    pid_t child;        /* that the last start made, for the loop to reap */
    double known_since; /* when it was started or adopted, on the steady clock */
    double gone_since;
    bool is_cancelled;
};

/* Fills in what starting the trial takes. `gpus` is nullptr where someone else hands them out. */
void job_describe(struct job *job, const struct trial *trial, const json_t *gpus);
void job_clear(struct job *job);

/* The study's environment with the trial's variables. */
json_t *job_environment(const struct job *job);

/* The path of a file in the folder. The caller frees it. */
char *job_path(const struct job *job, const char *name);

/* Makes the folder, with its job file and an empty journal. It can be tried again. */
bool job_prepare(const struct job *job, struct error *error);

/* Keeps any supervisor from starting the command from now on. Returns whether none had. */
bool job_revoke(const struct job *job);

/* Appends the entries from `*offset` on to the list, and moves the offset. False if more is left.
 */
bool job_read_journal(const struct job *job, int64_t *offset, json_t *entries);

/* The value under `key` in the first entry that has it, or nullptr. */
json_t *job_find_entry(const json_t *entries, const char *key);
