/* Every slope has a prior variance of 1, so a feature's scale says how much it may come to matter.
 */
#include "gp/features.h"

#include "core/memory.h"
#include "gp/fit.h"
#include "gp/inputs.h"

#include <math.h>

/* The trials to learn from are shared out among the earlier studies. */
enum { MOST_TRIALS = 192, FEWEST_TRIALS = 48, ALL_TRIALS = 768 };

static const double bowl_scale = 3.5;
static const double bowl_slope = 0.45;
static const double source_scale = 0.7;
static const double source_slope = 1.4;

/* One objective of one earlier study. */
struct source {
    size_t objective;
    double *rows;
    struct targets *targets;
    struct kernel *kernel;
    struct posterior *posterior;
};

struct features {
    const struct space *space;
    size_t objective_count;
    struct source *sources;
    size_t source_count;
    /* On each study's scale and slope, so that neither the expected effect nor its variance grows
     * with the number of studies. */
    double discount;
};

static struct source learn(const struct features *features, const struct digest *digest,
                           size_t objective)
{
    const struct space *space = features->space;
    struct source source = {
        .objective = objective,
        .rows = NEW(double, digest->count * space->count),
        .targets = targets_create(digest, objective, features->objective_count),
        .kernel = kernel_create(space, 0),
    };
    for (size_t i = 0; i < digest->count; i++)
        inputs_encode(space, digest->members[i]->unit, source.rows + i * space->count);
    kernel_fit(source.kernel, source.rows, source.targets);
    source.posterior = kernel_condition(source.kernel, source.rows, source.targets, 0);
    return source;
}

struct features *features_create(const struct question *question)
{
    size_t objectives = question->history->objective_count;
    double studies = fmax((double)question->related_count, 1);
    struct features *features = NEW(struct features, 1);
    *features = (struct features){
        .space = question->spec->space,
        .objective_count = objectives,
        .sources = NEW(struct source, question->related_count * objectives),
        .discount = 1 / sqrt(studies),
    };
    for (size_t i = 0; i < question->related_count; i++) {
        struct digest *digest =
            digest_create((size_t)fmin(fmax(ALL_TRIALS / studies, FEWEST_TRIALS), MOST_TRIALS));
        digest_update(digest, question->related[i], question->related[i]->count);
        for (size_t k = 0; digest->count > 1 && k < objectives; k++)
            features->sources[features->source_count++] = learn(features, digest, k);
        digest_destroy(digest);
    }
    return features;
}

void features_destroy(struct features *features)
{
    if (!features)
        return;
    for (size_t i = 0; i < features->source_count; i++) {
        struct source *source = &features->sources[i];
        posterior_destroy(source->posterior);
        kernel_destroy(source->kernel);
        targets_destroy(source->targets);
        free(source->rows);
    }
    free(features->sources);
    free(features);
}

size_t features_count(const struct features *features)
{
    return 1 + features->source_count;
}

double features_slope(const struct features *features, size_t feature, size_t output)
{
    if (feature == 0)
        return output < features->objective_count ? bowl_slope : 0;
    return features->sources[feature - 1].objective == output ? source_slope * features->discount
                                                              : 0;
}

void features_encode(const struct features *features, const double *unit, double *row)
{
    const struct space *space = features->space;
    inputs_encode(space, unit, row);
    double squares = 0;
    for (size_t i = 0; i < space->count; i++)
        if (parameter_is_ordered(&space->parameters[i]))
            squares += (row[i] - 0.5) * (row[i] - 0.5);
    row[space->count] = bowl_scale * squares / sqrt((double)space->count);

    for (size_t i = 0; i < features->source_count; i++) {
        double *feature = &row[space->count + 1 + i];
        posterior_predict(features->sources[i].posterior, row, 1, feature, NULL);
        *feature *= source_scale * features->discount;
    }
}
