/* Pruned trials are most of what is known about the bad regions, but their values are early ones.
 * So each is moved by what the best trial still gained from that step on, and the model has a slope
 * for each parameter that fades with the steps: what only hastens a trial is credited to that. */
#include "daemon/search/landscape.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"
#include "gp/fit.h"
#include "gp/inputs.h"

#include <gsl/gsl_statistics.h>
#include <sys/param.h>

/* A loss this many times further from the best than is usual is a run that diverged. Left as it
 * is, one such run would be all the variance, so it counts as the worst of the others. */
constexpr double diverged = 30;

/* But if this share of the most scattered trials diverged, and more than one, they mark a cliff. */
constexpr double cliff_share = 0.1;

/* Trials from before a parameter was added stand at its centre, though they may have had any value.
 * So they share an offset, which is expected to be about this large on the kernel's scale. */
constexpr double unknown_offset = 10;

struct landscape {
    const struct space *space;
    double *rows; /* as the kernel reads them: the axes, and then the features */
    double *losses;
    size_t width, count;
    enum cliffs cliffs;
    struct kernel *kernel;
    struct posterior *posterior;
};

static bool lacks_a_value(const struct space *space, const double *point)
{
    for (size_t i = 0; i < space->count; i++)
        if (isnan(point[i]) && space_is_active(space, i, point))
            return true;
    return false;
}

/* `earliness` runs from 0 for a whole trial to 1 for one that was stopped at its start. */
static void encode(const struct space *space, const double *point, double earliness, double *row)
{
    point_to_unit(space, point, row);
    for (size_t i = 0; i < space->count; i++)
        row[space->count + i] = row[i] >= 0 && row[i] <= 1 ? earliness * (row[i] - 0.5) : 0;
    row[2 * space->count] = earliness;
    row[2 * space->count + 1] = lacks_a_value(space, point) ? unknown_offset : 0;
    inputs_encode(space, row, row);
}

static void add(struct landscape *landscape, const double *point, double earliness, double loss)
{
    encode(landscape->space, point, earliness,
           landscape->rows + landscape->count * landscape->width);
    /* Halved, so that the widest range of doubles cannot overflow. */
    landscape->losses[landscape->count++] = loss / 2;
}

static void gather(struct landscape *landscape, const struct history *history, size_t objective)
{
    const struct observation *first = history->observations, *end = first + history->count;
    const struct curve *whole = nullptr;
    for (const struct observation *trial = first; trial < end; trial++) {
        if (trial->state == TRIAL_COMPLETE && isfinite(trial->losses[objective])) {
            add(landscape, trial->point, 0, trial->losses[objective]);
            whole = whole ? whole : trial->curve;
        }
    }
    double best = 2 * finite_quantile(landscape->losses, landscape->count, 0);
    for (const struct observation *trial = first; trial < end; trial++) {
        double loss = trial->losses[objective], earliness = 0;
        if (whole && trial->step < curve_last_step(whole)) {
            loss -= curve_at(whole, objective, trial->step) - curve_last_loss(whole, objective);
            earliness = 1 - sqrt(fmax(trial->step / curve_last_step(whole), 0));
        }
        if (trial->state == TRIAL_PRUNED && isfinite(loss))
            add(landscape, trial->point, earliness, fmax(loss, best));
    }
}

static void swap(double *values, size_t width, size_t a, size_t b)
{
    for (size_t i = 0; i < width; i++) {
        double value = values[a * width + i];
        values[a * width + i] = values[b * width + i];
        values[b * width + i] = value;
    }
}

static double squared_distance(const struct kernel *kernel, const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < kernel->axis_count; i++)
        sum += pow(MIN(fabs(a[i] - b[i]), kernel->reach[i]), 2);
    return sum;
}

/* A search crowds its trials near the best. This keeps some of them in an order where each is the
 * furthest from those before it. */
static void spread_out(struct landscape *landscape, size_t kept)
{
    const struct kernel *kernel = landscape->kernel;
    size_t width = landscape->width, count = landscape->count;
    AUTO_FREE double *gaps = NEW(double, count);
    for (size_t next = 1; next < kept; next++) {
        const double *latest = landscape->rows + (next - 1) * width;
        for (size_t i = next; i < count; i++) {
            double gap = squared_distance(kernel, latest, landscape->rows + i * width);
            gaps[i] = next == 1 ? gap : MIN(gap, gaps[i]);
        }
        size_t furthest = next + gsl_stats_max_index(gaps + next, 1, count - next);
        swap(gaps, 1, next, furthest);
        swap(landscape->losses, 1, next, furthest);
        swap(landscape->rows, width, next, furthest);
    }
    landscape->count = kept;
}

static bool has_cliff(const double *losses, size_t scattered, double limit)
{
    double beyond = 0;
    for (size_t i = 0; i < scattered; i++) {
        beyond += losses[i] > limit;
        if (beyond > 1 && beyond >= cliff_share * (double)(i + 1))
            return true;
    }
    return false;
}

/* Caps, scales and centres losses that are spread out. False if they are all the same. */
static bool rescale(double *losses, size_t count, enum cliffs cliffs)
{
    size_t scattered = MAX(count / 4, LEAST_RESULTS);
    double best = gsl_stats_min(losses, 1, count);
    double usual = finite_quantile(losses, LEAST_RESULTS, 0.6) - best, range = 0;
    for (size_t i = 0; i < count; i++)
        if (usual == 0 || losses[i] - best <= diverged * usual)
            range = fmax(range, losses[i] - best);
    if (cliffs == CLIFFS_KEPT && usual > 0 && has_cliff(losses, scattered, best + diverged * usual))
        range = diverged * usual;
    if (range == 0)
        return false;
    for (size_t i = 0; i < count; i++)
        losses[i] = fmin(losses[i] - best, range) / (usual > 0 ? usual : range);
    /* Away from all trials, the model falls back on the mean of the most scattered. */
    double mean = gsl_stats_mean(losses, 1, scattered);
    for (size_t i = 0; i < count; i++)
        losses[i] -= mean;
    return true;
}

static bool fit(struct landscape *landscape, size_t most, struct error *error)
{
    size_t results = landscape->count;
    if (results < LEAST_RESULTS)
        return fail_as(error, ERROR_CONFLICT,
                       "this needs %d trials with a result, and there are %zu", LEAST_RESULTS,
                       results);
    spread_out(landscape, MIN(results, MAX(most, LEAST_RESULTS)));
    if (!rescale(landscape->losses, landscape->count, landscape->cliffs))
        return fail_as(error, ERROR_CONFLICT,
                       "no parameter has made a difference to the %zu results", results);
    struct targets targets = {.count = landscape->count, .residuals = landscape->losses};
    kernel_fit(landscape->kernel, landscape->rows, &targets);
    landscape->posterior = kernel_condition(landscape->kernel, landscape->rows, &targets, 0);
    return true;
}

struct landscape *landscape_fit(const struct history *history, size_t objective, size_t most,
                                enum cliffs cliffs, struct error *error)
{
    size_t axes = history->space->count, width = 2 * axes + 2;
    struct landscape *landscape = NEW(struct landscape, 1);
    *landscape = (struct landscape){
        .space = history->space,
        .rows = NEW(double, history->count *width),
        .losses = NEW(double, history->count),
        .width = width,
        .cliffs = cliffs,
        .kernel = kernel_create(history->space, width - axes),
    };
    gather(landscape, history, objective);
    if (fit(landscape, most, error))
        return landscape;
    landscape_destroy(landscape);
    return nullptr;
}

void landscape_destroy(struct landscape *landscape)
{
    if (!landscape)
        return;
    posterior_destroy(landscape->posterior);
    kernel_destroy(landscape->kernel);
    free(landscape->rows);
    free(landscape->losses);
    free(landscape);
}

double landscape_lead_over_noise(const struct landscape *landscape)
{
    return posterior_lead_over_noise(landscape->posterior);
}

double landscape_at(const struct landscape *landscape, const double *unit, double *variance)
{
    AUTO_FREE double *row = NEW(double, landscape->width);
    space_from_unit(landscape->space, unit, row);
    encode(landscape->space, row, 0, row);
    double mean;
    posterior_predict(landscape->posterior, row, 1, &mean, variance);
    return mean;
}
