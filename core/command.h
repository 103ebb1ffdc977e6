/* From a spec and a trial's values to the argument list that runs it. */
#pragma once

#include "core/spec.h"

struct invocation {
    json_t *params;
    int64_t trial;
    int64_t seed; /* from trial_seed */
    const char *trial_dir;
};

/* Refuses a `command` or a `trainer` that cannot be filled in. */
bool command_check(const struct spec *spec, struct error *error);

/* A list of strings, the program first. */
json_t *command_build(const struct spec *spec, const struct invocation *invocation);

/* Whether these options of the trainer call for several ranks. */
bool command_distributes(const json_t *options);

/* What the trainer would get for these values, without the programs before it. */
json_t *command_trainer_options(const struct spec *spec, json_t *params);

/* Whether an argument of `command` has this name in braces. */
bool command_names(const struct spec *spec, const char *name);

/* The variables that a trial gets on top of its study's environment, as strings by name. */
json_t *command_variables(const struct spec *spec, const char *study,
                          const struct invocation *invocation);
