/* A way to start a supervisor, to tell whether it lives, and to stop it. The functions may block:
 * they run on the pool, one at a time for each job. */
#pragma once

#include "daemon/run/job.h"

#define SUPERVISOR_PROGRAM "hps-supervisor"

enum start {
    START_DONE,
    START_SOON,    /* others are being started */
    START_LATER,   /* not now, for a reason that may pass */
    START_REFUSED, /* never */
};

enum presence {
    PRESENCE_UNKNOWN, /* which is never taken for gone */
    PRESENCE_WAITING, /* in a queue, for the verdict's reason */
    PRESENCE_ALIVE,
    PRESENCE_ENDING, /* so look again soon */
    PRESENCE_GONE,   /* and none of its processes is left */
};

/* What the executor knows of how a job ended. It outranks the journal. */
struct verdict {
    enum { VERDICT_NONE, VERDICT_LOST, VERDICT_FAILED } kind;
    char reason[200];
};

struct executor_type {
    /* Its jobs use this machine's cpus and GPUs, and their journals have the last word. */
    bool is_local;
    double retry_seconds; /* after START_LATER */

    void *(*create)(); /* both may be nullptr */
    void (*destroy)(void *state);

    /* Refuses, at submit, a study whose jobs could never start. May be nullptr. */
    bool (*check)(const struct spec *spec, const struct study_record *study, struct error *error);

    enum start (*start)(void *state, struct job *job, struct error *error);
    /* `has_ended` tells that the journal has its last entry. */
    enum presence (*probe)(void *state, struct job *job, bool has_ended, struct verdict *verdict);
    /* Called again and again, until the job is gone. */
    void (*kill)(void *state, struct job *job);
};

extern const struct executor_type executor_local, executor_slurm;
extern const struct executor_type *const executors[EXECUTOR_KINDS];
