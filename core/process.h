/* Starting other programs. posix_spawn is safe from any thread and, unlike fork, costs the same
 * however much memory the caller has. */
#pragma once

#include "core/json.h"

#include <sys/types.h>

struct launch {
    const json_t *arguments;   /* strings; the program is looked up in the environment's PATH */
    const json_t *environment; /* strings by name; nullptr for the caller's own */
    const char *folder;        /* nullptr for the caller's own */
    /* The child's descriptors 0 to 3. Where one is 0, the first three get /dev/null. */
    int descriptors[4];
    bool new_session; /* else it leads a new process group */
};

/* The child's pid, or -1. */
pid_t process_start(const struct launch *launch, struct error *error);

/* Runs a helper to its end, and collects what it prints on both streams. Returns its exit status,
 * or -1 if it could not start, was killed, or took more than `seconds`. `input` may be nullptr. */
int process_run(const struct launch *launch, const char *input, double seconds, struct text *output,
                struct error *error);

/* The program that `launch` would start. The caller frees it. */
char *process_find_program(const struct launch *launch, struct error *error);

/* The caller's environment as an object. JSON cannot hold variables that are not UTF-8. */
json_t *process_environment();
