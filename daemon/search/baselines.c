#include "daemon/search/baselines.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/sobol.h"

enum { SOBOL_BITS = 14 };

static void propose_random(void *state, const struct question *question, double *point)
{
    struct random random = question_random(question);
    point_draw(question->spec->space, &random, point);
}

const struct sampler_type sampler_random = {.propose = propose_random};

static void *create_sobol(const struct spec *spec)
{
    return sobol_create(spec->space->count, SOBOL_BITS);
}

static void destroy_sobol(void *state)
{
    sobol_destroy(state);
}

static void propose_sobol(void *state, const struct question *question, double *point)
{
    AUTO_FREE double *unit = NEW(double, question->spec->space->count);
    sobol_point(state, (uint64_t)question->seed, (uint64_t)question->trial, unit);
    space_from_unit(question->spec->space, unit, point);
}

const struct sampler_type sampler_sobol = {
    .create = create_sobol, .destroy = destroy_sobol, .propose = propose_sobol};

/* What the user leaves out of an enqueued trial stays the same from one to the next. */
static void propose_manual(void *state, const struct question *question, double *point)
{
    question_guess(question, point);
}

const struct sampler_type sampler_manual = {.propose = propose_manual};
