#include "gp/detour.h"

#include "core/memory.h"
#include "core/model/standing.h"
#include "gp/inputs.h"

#include <gsl/gsl_statistics_double.h>

enum { FEWEST_TRIALS = 40, PATIENCE = 12, FEWEST_LEFT = 3 };

/* With more noise than this, a lucky result is hard to beat even in the right place. */
constexpr double most_noise = 0.02;

constexpr double near_share = 0.5;

static double distance_from_best(struct detour *detour, const double *unit)
{
    inputs_encode(detour->space, unit, detour->row);
    return kernel_distance(detour->kernel, detour->best, detour->row);
}

static void draw(void *detour, struct random *random, double *point)
{
    point_draw(((struct detour *)detour)->space, random, point);
}

static double opinion(void *context, const double *unit)
{
    struct detour *detour = context;
    return distance_from_best(detour, unit) > detour->radius ? 0 : guide_forbidden;
}

static const struct observation *best_if_stalled(const struct history *history,
                                                 const struct digest *digest)
{
    if (history->objective_count > 1 || history->constraint_count || digest->count < FEWEST_TRIALS)
        return nullptr;
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_losses(digest, 0, losses);
    size_t best = gsl_stats_min_index(losses, 1, digest->count);
    return digest->count - best > PATIENCE ? digest->members[best] : nullptr;
}

static void keep_far_members(struct detour *detour, const struct digest *digest)
{
    AUTO_FREE double *distances = NEW(double, digest->count);
    for (size_t i = 0; i < digest->count; i++)
        distances[i] = distance_from_best(detour, digest->members[i]->unit);
    detour->radius = finite_quantile(distances, digest->count, near_share);
    for (size_t i = 0; i < digest->count; i++)
        if (distances[i] > detour->radius)
            detour->digest.members[detour->digest.count++] = digest->members[i];
}

struct detour *detour_create(const struct question *question, const struct digest *digest,
                             const struct kernel *kernel)
{
    const struct observation *best = best_if_stalled(question->history, digest);
    if (!best || question->trial % 2 || kernel->noise > most_noise)
        return nullptr;
    struct detour *detour = NEW(struct detour, 1);
    *detour = (struct detour){
        .digest = {.members = NEW(const struct observation *, digest->count),
                   .seen = digest->seen,
                   .prospects = digest->prospects},
        .guide = {draw, opinion, detour},
        .space = question->spec->space,
        .kernel = kernel,
        .best = NEW(double, kernel->axis_count),
        .row = NEW(double, kernel->axis_count),
    };
    inputs_encode(detour->space, best->unit, detour->best);
    keep_far_members(detour, digest);
    if (detour->digest.count >= FEWEST_LEFT)
        return detour;
    detour_destroy(detour);
    return nullptr;
}

void detour_destroy(struct detour *detour)
{
    if (!detour)
        return;
    free(detour->digest.members);
    free(detour->best);
    free(detour->row);
    free(detour);
}
