/* A study in memory, driven by ask and tell as the daemon would. */
#pragma once

#include "daemon/search/search.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { MOST_AXES = 64, MOST_PENDING = 32 };

#define UNIT "{'type': 'float', 'low': 0, 'high': 1}"
#define TWO_OBJECTIVES                                                                             \
    "'objective': [{'metric': 'a', 'goal': 'minimize'}, {'metric': 'b', 'goal': 'minimize'}]"

struct study {
    struct spec *spec;
    struct history *history;
    struct search *search;
    struct question question;
    double points[MOST_PENDING][MOST_AXES];
    const double *pending[MOST_PENDING];
    const struct history *related;
};

/* Fills in an observation's results from its point. */
typedef void trial_function(struct observation *observation);

/* `keys` are those of a spec, without the braces and with single quotes. */
struct study *study_create(enum sampler_kind sampler, int64_t seed, const char *keys);
void study_destroy(struct study *study);

void study_restart(struct study *study);
void study_warm_start(struct study *study, const struct study *earlier);

/* Checks that the point is in the space. It is pending, and valid, until it is told. */
const double *study_ask(struct study *study);

/* Finishes the oldest pending trial. */
void study_tell(struct study *study, trial_function *function);

void study_run(struct study *study, trial_function *function, size_t trials);

/* The least first loss of a complete trial that meets the constraints. */
double study_best(const struct study *study);
