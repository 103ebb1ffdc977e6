/* A study's space.json, checked and with its defaults filled in. It never changes once made, so
 * threads may share it. Its strings and JSON members belong to `source`. */
#pragma once

#include "core/fields.h"
#include "core/goals.h"
#include "core/space.h"

enum sampler_kind {
    SAMPLER_AUTO,
    SAMPLER_TPE,
    SAMPLER_GP,
    SAMPLER_LINEAR,
    SAMPLER_RANDOM,
    SAMPLER_SOBOL,
    SAMPLER_GRID,
    SAMPLER_MANUAL,
    SAMPLER_KINDS,
};
extern const char *const sampler_names[SAMPLER_KINDS];

enum pruner_kind { PRUNER_AUTO, PRUNER_ASHA, PRUNER_MEDIAN, PRUNER_NONE, PRUNER_KINDS };
extern const char *const pruner_names[PRUNER_KINDS];

enum executor_kind { EXECUTOR_LOCAL, EXECUTOR_SLURM, EXECUTOR_KINDS };
extern const char *const executor_names[EXECUTOR_KINDS];

/* 0, or NaN for the target, where there is no such limit. */
struct budget {
    int64_t trials;
    double seconds;
    double target;
};

struct resources {
    int64_t cpus;
    int64_t gpus;         /* -1 where not given */
    int64_t memory;       /* bytes; 0 for no limit */
    int64_t nodes, tasks; /* on Slurm; 0 where not given */
};

struct spec {
    _Atomic int references;
    json_t *source;
    const char *name; /* or nullptr */
    struct space *space;
    struct goals goals;
    json_t *objective; /* as given, or the default that stands for it */
    json_t *trainer, *command;
    const char *args_format; /* or nullptr */
    enum sampler_kind sampler;
    enum pruner_kind pruner;
    double max_steps; /* a trial's full length; 0 where unknown */
    struct budget budget;
    int64_t parallel; /* 0 for as many as fit */
    struct resources resources;
    double timeout; /* 0 for none */
    int64_t retries;
    int64_t seed; /* -1 where not given */
    json_t *warm_start;
    enum executor_kind executor;
    json_t *executor_options;
    char *refusal; /* why it is only a part of the stored spec, or nullptr; its own */
};

struct spec *spec_parse(json_t *source, struct error *error);
struct spec *spec_retain(struct spec *spec);
void spec_release(struct spec *spec);

/* Whether the daemon runs the trials; otherwise the caller does, by ask and tell. */
static inline bool spec_runs_trials(const struct spec *spec)
{
    return spec->trainer || spec->command;
}

/* Whether any trial may be stopped early. `auto` cannot forecast without the full length. */
static inline bool spec_prunes(const struct spec *spec)
{
    return spec->pruner == PRUNER_AUTO ? spec->max_steps > 0 : spec->pruner != PRUNER_NONE;
}

/* Reads a member that is to be a study's name. */
bool spec_read_name(const struct fields *fields, const char *key, const char **name);

/* Refuses a change after which old and new results could not be compared. */
bool spec_may_replace(const struct spec *old, const struct spec *next, struct error *error);
