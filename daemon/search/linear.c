/* Each proposal draws its own coefficients, which also keeps parallel trials apart. */
#include "daemon/search/linear.h"

#include "core/memory.h"
#include "core/model/bias.h"
#include "core/model/climb.h"
#include "core/model/regression.h"
#include "core/model/standing.h"
#include "core/model/warp.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_TRIALS = 256 };

/* In deviations of the losses, for each unit of a bias. */
constexpr double bias_say = 0.3;

struct draw {
    const struct space *space;
    struct regression *regression;
    struct bias *bias;
};

static void *create(const struct spec *spec)
{
    return digest_create_for(spec->space, MOST_TRIALS);
}

static void destroy(void *state)
{
    digest_destroy(state);
}

static void score(void *context, const double *units, size_t count, double *scores)
{
    const struct draw *draw = context;
    for (size_t i = 0; i < count; i++, units += draw->space->count)
        scores[i] =
            bias_say * bias_at(draw->bias, units) - regression_predict(draw->regression, units);
}

static void propose(void *state, const struct question *question, double *point)
{
    const struct space *space = question->spec->space;
    struct random random = question_random(question);
    struct digest *digest = state;
    digest_update(digest, question->history, question->history->count);
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, question->history, losses);
    warp_rank(losses, digest->count, -INFINITY);
    standardize(losses, digest->count);

    struct draw draw = {space, regression_fit(space, digest, losses, &random),
                        bias_create(question, digest)};
    const double *best = digest->members[gsl_stats_min_index(losses, 1, digest->count)]->unit;
    climb(&(struct climb){score, &draw, &best, 1, nullptr}, question, &random, point);
    bias_destroy(draw.bias);
    regression_destroy(draw.regression);
}

const struct sampler_type sampler_linear = {
    .create = create, .destroy = destroy, .propose = propose};
