/* An earlier study gets a Gaussian process of its own, made once, whose mean is its feature. */
#include "gp/hints.h"

#include "core/memory.h"
#include "core/model/bias.h"
#include "core/model/standing.h"
#include "gp/fit.h"
#include "gp/inputs.h"
#include "gp/prior.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

/* The trials to learn from are shared out among the earlier studies. */
enum { MOST_TRIALS = 192, FEWEST_TRIALS = 48, ALL_TRIALS = 768 };

/* Every slope has a prior variance of 1, so a feature's scale is how much it may come to matter.
 * Its scale times its slope is how much it is expected to. */
constexpr double bowl_scale = 3.5;
constexpr double bowl_slope = 0.45;
constexpr double source_scale = 0.21;
constexpr double source_slope = 6;
constexpr double shift_scale = 0.44;

/* Only an earlier study's broad shape carries over, and its bad results count in that shape far
 * more than in its own search. The blurs are added to its kernel's squared lengths. */
constexpr double source_doubt = 0.1;
constexpr double source_noise = 3.5;
constexpr double source_pessimism = 0.9;
constexpr double joint_blur = 0.05;
constexpr double own_blur = 0.08;

/* By this many trials, half of a head start's say is left. Results that gather in one place
 * are slow to refute a wrong idea of what matters or where to look, so it has to fade by itself. */
constexpr double heredity_trials = 17;

/* Between these agreements of their ranks with this study's, the say grows from nothing to all. */
constexpr double refuting_agreement = 0.15;
constexpr double confirming_agreement = 0.35;
static const struct agreement presumed = {.net = 30, .pairs = 60};

/* One objective of one earlier study. */
struct source {
    size_t objective;
    double *rows;
    struct targets *targets;
    struct kernel *kernel;
    struct posterior *posterior;
};

struct hints {
    const struct space *space;
    size_t objective_count;
    struct source *sources;
    size_t source_count;
    size_t shift_count; /* for each objective */
    /* On each study's scale and slope, so that neither the expected effect nor its variance grows
     * with the number of studies. */
    double discount;
};

static bool has_lesson(const struct digest *digest, size_t objective)
{
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_losses(digest, objective, losses);
    for (size_t i = 1; i < digest->count; i++)
        if (losses[i] != losses[0])
            return true;
    return false;
}

/* No kinks are left: the slopes would jump at each of the earlier trials, and those are densest
 * just where the search has to close in. */
static void blur(struct kernel *kernel)
{
    kernel->noise += source_noise;
    for (size_t i = 0; i < kernel->axis_count; i++) {
        struct axis *axis = &kernel->axes[i];
        axis->relevance = 1 / (1 / axis->relevance + joint_blur);
        axis->sharpness = 1 / (1 / axis->sharpness + own_blur);
        axis->roughness = 0;
    }
}

static struct source learn(const struct hints *hints, const struct digest *digest, size_t objective)
{
    const struct space *space = hints->space;
    struct source source = {
        .objective = objective,
        .rows = NEW(double, digest->count * space->count),
        .targets =
            targets_create(digest, objective, hints->objective_count, hints->objective_count),
        .kernel = kernel_create(space, 0),
    };
    for (size_t i = 0; i < digest->count; i++)
        inputs_encode(space, digest->members[i]->unit, source.rows + i * space->count);
    source.targets->pessimism = source_pessimism;
    cblas_dscal((int)digest->count, source_doubt, source.targets->doubts, 1);
    kernel_fit(source.kernel, source.rows, source.targets);
    blur(source.kernel);
    source.posterior = kernel_condition(source.kernel, source.rows, source.targets, 0);
    return source;
}

struct hints *hints_create(const struct question *question)
{
    size_t objectives = question->history->objective_count;
    double studies = fmax((double)question->related_count, 1);
    struct hints *hints = NEW(struct hints, 1);
    *hints = (struct hints){
        .space = question->spec->space,
        .objective_count = objectives,
        .sources = NEW(struct source, question->related_count * objectives),
        .discount = 1 / sqrt(studies),
    };
    for (size_t i = 0; i < question->related_count; i++) {
        struct digest *digest =
            digest_create((size_t)fmin(fmax(ALL_TRIALS / studies, FEWEST_TRIALS), MOST_TRIALS));
        digest_update(digest, question->related[i], question->related[i]->count);
        for (size_t k = 0; k < objectives; k++)
            if (has_lesson(digest, k))
                hints->sources[hints->source_count++] = learn(hints, digest, k);
        digest_destroy(digest);
    }
    hints->shift_count = hints->source_count ? hints->sources->kernel->shear.count : 0;
    return hints;
}

void hints_destroy(struct hints *hints)
{
    if (!hints)
        return;
    for (size_t i = 0; i < hints->source_count; i++) {
        struct source *source = &hints->sources[i];
        posterior_destroy(source->posterior);
        kernel_destroy(source->kernel);
        targets_destroy(source->targets);
        free(source->rows);
    }
    free(hints->sources);
    free(hints);
}

size_t hints_count(const struct hints *hints)
{
    return OWN_HINTS + hints->source_count + hints->objective_count * hints->shift_count;
}

struct kernel *hints_kernel(const struct hints *hints, size_t output)
{
    struct kernel *kernel = kernel_create(hints->space, hints_count(hints));
    for (size_t i = 0; i < hints->source_count; i++)
        if (hints->sources[i].objective == output)
            prior_inherit(kernel, hints->sources[i].kernel, hints->discount * hints->discount);
    if (!hints->source_count && hints->objective_count == 1 && output == 0)
        prior_expect_detail(kernel, bias_defaults_share);
    return kernel;
}

double hints_slope(const struct hints *hints, size_t feature, size_t output)
{
    if (feature == 0)
        return output < hints->objective_count ? bowl_slope : 0;
    if (feature >= OWN_HINTS + hints->source_count)
        return 0;
    return hints->sources[feature - OWN_HINTS].objective == output ? source_slope * hints->discount
                                                                   : 0;
}

static double trust_in_sources(const struct hints *hints, const double *rows, const double *losses,
                               size_t count)
{
    size_t axes = hints->space->count, width = axes + hints_count(hints);
    AUTO_FREE double *promises = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < hints->source_count; k++)
            if (hints->sources[k].objective == 0)
                promises[i] -= rows[i * width + axes + OWN_HINTS + k];
    double trust = (rank_agreement(promises, losses, count, presumed) - refuting_agreement) /
                   (confirming_agreement - refuting_agreement);
    return fmin(fmax(trust, 0), 1);
}

/* The first objective stands for all. */
double hints_heredity(const struct hints *hints, const struct question *question,
                      const struct digest *digest, const double *rows)
{
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_losses(digest, 0, losses);
    double trust = hints->source_count ? trust_in_sources(hints, rows, losses, digest->count)
                                       : bias_credit_of_defaults(question, digest, losses);
    return trust / (1 + pow((double)digest->seen / heredity_trials, 4));
}

void hints_encode(const struct hints *hints, const double *unit, double *row)
{
    const struct space *space = hints->space;
    inputs_encode(space, unit, row);
    double squares = 0;
    for (size_t i = 0; i < space->count; i++)
        if (parameter_is_ordered(&space->parameters[i]))
            squares += (row[i] - 0.5) * (row[i] - 0.5);
    row[space->count] = bowl_scale * squares / sqrt((double)space->count);

    double *predictions = row + space->count + OWN_HINTS;
    double *shifts = predictions + hints->source_count;
    memset(shifts, 0, hints->objective_count * hints->shift_count * sizeof *shifts);
    for (size_t i = 0; i < hints->source_count; i++) {
        const struct source *source = &hints->sources[i];
        double slopes[MOST_SHEARED];
        predictions[i] =
            source_scale * hints->discount * posterior_tangent(source->posterior, row, slopes);
        for (size_t j = 0; j < hints->shift_count; j++)
            shifts[source->objective * hints->shift_count + j] +=
                shift_scale * hints->discount * hints->discount * slopes[j];
    }
}
