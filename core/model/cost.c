#include "core/model/cost.h"

#include "core/memory.h"

static const double thrift = 1;

/* Below this, a trial's time is mostly the overhead of starting it. */
static const double least_seconds = 0.01;

/* How long it would have taken to complete. A failure says nothing of that. */
static double full_seconds(const struct spec *spec, const struct observation *observation)
{
    if (observation->state == TRIAL_COMPLETE)
        return observation->seconds;
    if (observation->state == TRIAL_PRUNED && spec->max_steps && observation->step > 0)
        return observation->seconds * fmax(spec->max_steps / observation->step, 1);
    return NAN;
}

struct regression *cost_penalty_fit(const struct question *question, const struct digest *digest)
{
    if (!(question->time_spent < 1))
        return NULL;
    AUTO_FREE double *penalties = NEW(double, digest->count);
    for (size_t i = 0; i < digest->count; i++)
        penalties[i] = thrift * (1 - question->time_spent) *
                       log(full_seconds(question->spec, digest->members[i]) + least_seconds);
    return regression_fit(question->spec->space, digest, penalties, NULL);
}
