/* A point's score is the logarithm of its expected improvement, times the chance that it meets the
 * constraints. For several objectives the improvement is in hypervolume. */
#include "gp/acquisition.h"

#include "core/memory.h"
#include "core/model/bias.h"
#include "core/model/climb.h"
#include "core/model/standing.h"
#include "gp/improvement.h"

#include <gsl/gsl_sf_erf.h>
#include <string.h>

enum { FEWEST_STARTS = 4, MOST_FRONT = 96 };

/* The reference point of a hypervolume, on the scale of targets_unwarp. It lies well beyond the
 * results so far, or there would be no gain in making the front longer. */
constexpr double reference = 1.6;

/* Unwarping may squash a deviation to nothing. */
constexpr double least_deviation = 1e-12;

/* A kernel fitted to few trials is too sure of itself: at this many, its variances are doubled. */
constexpr double unsure_trials = 10;

/* A front can always be filled in further, so it never runs out of small, sure gains. To lengthen
 * it, or find another elsewhere, some trials are bold: they hope to beat each objective's best
 * value, and take the variances to be larger. Those double by this many trials, up to a limit. */
enum { BOLD_EVERY = 5 };
constexpr double restless_trials = 35;
constexpr double most_boldness = 12;

struct acquisition {
    const struct surrogate *surrogate;
    struct region *region; /* nullptr while no result meets the constraints */
    struct bias *bias;
    double inflation;
    bool is_bold;
};

/* The results at the surrogate's rows, and how they compare. */
struct results {
    size_t count, objectives;
    double *values;    /* a row of objectives for each */
    double *violation; /* 0 for those that count as results in hand */
    double *beaten_by;
};

/* Hypervolume is measured in the losses' own units. Other outputs stay warped. */
static double on_volume_scale(const struct surrogate *surrogate, size_t output, double value)
{
    if (surrogate->objective_count == 1 || output >= surrogate->objective_count)
        return value;
    return targets_unwarp(surrogate->outputs[output].targets, value);
}

static double violation_of(const struct surrogate *surrogate, const struct history *history,
                           size_t index)
{
    if (index < surrogate->digest->count) {
        const struct observation *member = surrogate->digest->members[index];
        if (member->state == TRIAL_FAILED || era_is_stale(history, member))
            return INFINITY;
        return standing_violation(history, member);
    }
    for (size_t k = surrogate->objective_count; k < surrogate->output_count; k++)
        if (surrogate_result(surrogate, k, index) > surrogate->outputs[k].targets->bound)
            return INFINITY;
    return 0;
}

static bool beats(const struct results *results, size_t a, size_t b)
{
    if (results->violation[a] != results->violation[b])
        return results->violation[a] < results->violation[b];
    size_t count = results->objectives;
    const double *mine = results->values + a * count, *other = results->values + b * count;
    return losses_dominate(mine, other, count) ||
           (a < b && memcmp(mine, other, count * sizeof *mine) == 0);
}

static void compare_results(struct results *results, const struct surrogate *surrogate,
                            const struct history *history)
{
    for (size_t i = 0; i < results->count; i++) {
        results->violation[i] = violation_of(surrogate, history, i);
        for (size_t k = 0; k < results->objectives; k++)
            results->values[i * results->objectives + k] =
                on_volume_scale(surrogate, k, surrogate_result(surrogate, k, i));
    }
    for (size_t i = 0; i < results->count; i++) {
        size_t count = 0;
        for (size_t other = 0; other < results->count && count < FEWEST_STARTS; other++)
            count += beats(results, other, i);
        results->beaten_by[i] = (double)count;
    }
}

/* Where all results are stale, any new one is a gain. */
static struct region *whole_region(const struct results *results)
{
    struct region *region =
        region_create(results->objectives == 1 ? INFINITY : reference, results->objectives);
    if (results->objectives == 1)
        region_cut(region, &(double){finite_quantile(results->values, results->count, 1)});
    return region;
}

static bool has_only_stale_results(const struct digest *digest, const struct results *results)
{
    for (size_t i = 0; i < digest->count; i++)
        if (isfinite(results->violation[i]))
            return false;
    return digest->era && digest->era->stale_count;
}

static struct region *undominated_region(const struct results *results)
{
    size_t objectives = results->objectives, count = 0;
    const double *front[MOST_FRONT];
    for (size_t i = results->count; i-- && count < MOST_FRONT;)
        if (!results->beaten_by[i] && !results->violation[i])
            front[count++] = results->values + i * objectives;
    if (!count)
        return nullptr;
    struct region *region = region_create(objectives == 1 ? INFINITY : reference, objectives);
    for (size_t i = 0; i < count; i++)
        region_cut(region, front[i]);
    for (size_t i = 0; i < results->count; i++)
        if (!results->violation[i])
            region_tally(region, results->values + i * objectives);
    return region;
}

static double log_normal_cdf(double z)
{
    return gsl_sf_log_erfc(-z / M_SQRT2) - M_LN2;
}

/* From what is predicted of each output at one point. */
static double log_promise(const struct acquisition *acquisition, const double *means,
                          const double *deviations)
{
    const struct surrogate *surrogate = acquisition->surrogate;
    double sum = acquisition->region ? region_log_improvement(acquisition->region, means,
                                                              deviations, acquisition->is_bold)
                                     : 0;
    for (size_t k = surrogate->objective_count; k < surrogate->output_count; k++)
        sum += log_normal_cdf((surrogate->outputs[k].targets->bound - means[k]) / deviations[k]);
    return sum;
}

static void score(void *context, const double *units, size_t count, double *scores)
{
    const struct acquisition *acquisition = context;
    const struct surrogate *surrogate = acquisition->surrogate;
    size_t outputs = surrogate->output_count, axes = surrogate->axis_count;
    AUTO_FREE double *rows = NEW(double, count * surrogate->width);
    for (size_t i = 0; i < count; i++)
        surrogate_encode(surrogate, units + i * axes, rows + i * surrogate->width);
    AUTO_FREE double *means = NEW(double, outputs *count);
    AUTO_FREE double *variances = NEW(double, outputs *count);
    for (size_t k = 0; k < outputs; k++)
        surrogate_predict(surrogate, k, rows, count, means + k * count, variances + k * count);

    AUTO_FREE double *mean = NEW(double, outputs);
    AUTO_FREE double *deviation = NEW(double, outputs);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < outputs; k++) {
            double middle = means[k * count + i];
            double hope = middle - sqrt(acquisition->inflation * variances[k * count + i]);
            mean[k] = on_volume_scale(surrogate, k, middle);
            deviation[k] = fmax(mean[k] - on_volume_scale(surrogate, k, hope), least_deviation);
        }
        scores[i] = log_promise(acquisition, mean, deviation) +
                    bias_at(acquisition->bias, units + i * axes);
    }
}

static double inflation(size_t trials, bool is_bold)
{
    double boldness = fmin(1 + pow((double)trials / restless_trials, 2), most_boldness);
    return (is_bold ? boldness : 1) * (1 + unsure_trials / (double)trials);
}

void acquisition_maximize(const struct surrogate *surrogate, const struct question *question,
                          const struct guide *guide, double *point)
{
    const struct digest *digest = surrogate->digest;
    size_t count = digest->count + surrogate->pending_count;
    AUTO_FREE double *values = NEW(double, count * surrogate->objective_count);
    AUTO_FREE double *violation = NEW(double, count);
    AUTO_FREE double *beaten_by = NEW(double, count);
    struct results results = {count, surrogate->objective_count, values, violation, beaten_by};
    compare_results(&results, surrogate, question->history);

    AUTO_FREE const double **starts = NEW(const double *, digest->count);
    size_t start_count = 0;
    for (int rank = 0; start_count < FEWEST_STARTS && rank <= FEWEST_STARTS; rank++)
        for (size_t i = digest->count; i--;)
            if (beaten_by[i] == rank)
                starts[start_count++] = digest->members[i]->unit;

    bool is_bold = surrogate->objective_count > 1 && question->trial % BOLD_EVERY == 0;
    struct region *region = undominated_region(&results);
    if (!region && has_only_stale_results(digest, &results))
        region = whole_region(&results);
    struct acquisition acquisition = {surrogate, region, bias_create(question, digest),
                                      inflation(digest->count, is_bold), is_bold};
    struct random random = question_random(question);
    climb(&(struct climb){score, &acquisition, starts, start_count, guide}, question, &random,
          point);
    region_destroy(acquisition.region);
    bias_destroy(acquisition.bias);
}
