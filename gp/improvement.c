/* The region is a list of disjoint boxes. Within a box the objectives separate, and each factor is
 * a difference of two expected gains. Boxes share few distinct edges, so each is evaluated once.
 * With many objectives there would be too many boxes, and only the largest are kept. */
#include "gp/improvement.h"

#include "core/memory.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_BOXES = 256, MOST_OBJECTIVES = 32 };

/* Below this, the direct form loses its digits and the series has them all. */
constexpr double tail = -20;

/* For weighing a box that is open below: how far past the best result it is taken to reach. */
constexpr double open_depth = 0.1;

/* Results are on a scale of about 1, and have been rounded on their way there. */
constexpr double tie_tolerance = 1e-9;

/* Corners are indices into the region's edges. */
struct box {
    uint16_t low[MOST_OBJECTIVES], high[MOST_OBJECTIVES];
};

struct region {
    size_t objectives;
    double *edges; /* minus infinity, the reference, then each result; a row for each */
    size_t edge_count, edge_capacity;
    double best[MOST_OBJECTIVES], ties[MOST_OBJECTIVES];
    struct box *boxes;
    size_t box_count;
};

static double expected_gain(double z)
{
    return z < tail ? 0 : exp(-z * z / 2) / sqrt(2 * M_PI) + z * erfc(-z / M_SQRT2) / 2;
}

double log_expected_gain(double z)
{
    if (z >= tail)
        return log(expected_gain(z));
    double w = 1 / (z * z);
    return -z * z / 2 + log(w / sqrt(2 * M_PI)) + log1p(w * (-3 + w * (15 - 105 * w)));
}

static double edge(const struct region *region, size_t index, size_t objective)
{
    return region->edges[index * region->objectives + objective];
}

static uint16_t add_edges(struct region *region, const double *values)
{
    RESERVE(region->edges, region->edge_capacity, (region->edge_count + 1) * region->objectives);
    for (size_t k = 0; k < region->objectives; k++)
        region->edges[region->edge_count * region->objectives + k] = values[k];
    return (uint16_t)region->edge_count++;
}

struct region *region_create(double reference, size_t objectives)
{
    struct region *region = NEW(struct region, 1);
    *region =
        (struct region){.objectives = objectives, .boxes = NEW(struct box, 1), .box_count = 1};
    double lowest[MOST_OBJECTIVES] = {};
    for (size_t k = 0; k < objectives; k++) {
        lowest[k] = -INFINITY;
        region->best[k] = reference;
    }
    uint16_t low = add_edges(region, lowest), high = add_edges(region, region->best);
    for (size_t k = 0; k < objectives; k++) {
        region->boxes->low[k] = low;
        region->boxes->high[k] = high;
    }
    return region;
}

void region_destroy(struct region *region)
{
    if (!region)
        return;
    free(region->edges);
    free(region->boxes);
    free(region);
}

static void keep_largest(struct region *region)
{
    AUTO_FREE double *volumes = NEW(double, region->box_count);
    for (size_t i = 0; i < region->box_count; i++) {
        const struct box *box = &region->boxes[i];
        volumes[i] = 1;
        for (size_t k = 0; k < region->objectives; k++)
            volumes[i] *= edge(region, box->high[k], k) -
                          fmax(edge(region, box->low[k], k), region->best[k] - open_depth);
    }
    size_t largest[MOST_BOXES];
    gsl_sort_largest_index(largest, MOST_BOXES, volumes, 1, region->box_count);
    struct box *kept = NEW(struct box, MOST_BOXES);
    for (size_t i = 0; i < MOST_BOXES; i++)
        kept[i] = region->boxes[largest[i]];
    free(region->boxes);
    region->boxes = kept;
    region->box_count = MOST_BOXES;
}

/* Writes the pieces of a box that a result does not dominate, and returns how many. */
static size_t split(const struct region *region, struct box box, uint16_t result,
                    struct box *pieces)
{
    for (size_t k = 0; k < region->objectives; k++) {
        if (edge(region, result, k) >= edge(region, box.high[k], k)) {
            *pieces = box;
            return 1;
        }
    }
    size_t count = 0;
    for (size_t k = 0; k < region->objectives; k++) {
        if (edge(region, result, k) <= edge(region, box.low[k], k))
            continue;
        pieces[count] = box;
        pieces[count++].high[k] = result;
        box.low[k] = result;
    }
    return count;
}

void region_cut(struct region *region, const double *result)
{
    uint16_t index = add_edges(region, result);
    for (size_t k = 0; k < region->objectives; k++)
        region->best[k] = fmin(region->best[k], result[k]);
    struct box *pieces = xmalloc(region->box_count * region->objectives * sizeof *pieces);
    size_t count = 0;
    for (size_t i = 0; i < region->box_count; i++)
        count += split(region, region->boxes[i], index, pieces + count);
    free(region->boxes);
    region->boxes = pieces;
    region->box_count = count;
    if (count > MOST_BOXES)
        keep_largest(region);
}

void region_tally(struct region *region, const double *result)
{
    for (size_t k = 0; k < region->objectives; k++)
        region->ties[k] += result[k] < region->best[k] + tie_tolerance;
}

/* The part of the expected gain over an objective's best value that earns no credit. */
static double gain_withheld(const struct region *region, size_t objective, double mean,
                            double deviation, bool is_hopeful)
{
    double lead = region->best[objective] - mean, ties = fmax(region->ties[objective], 1);
    double gain = deviation * expected_gain(lead / deviation);
    return gain - (is_hopeful ? gain : fmax(lead, 0)) / (ties * ties);
}

double region_log_improvement(const struct region *region, const double *means,
                              const double *deviations, bool is_hopeful)
{
    size_t objectives = region->objectives;
    if (objectives == 1)
        return log(*deviations) + log_expected_gain((*region->best - *means) / *deviations);

    AUTO_FREE double *gains = NEW(double, region->edge_count *objectives);
    for (size_t k = 0; k < objectives; k++)
        gains[k] = gain_withheld(region, k, means[k], deviations[k], is_hopeful);
    for (size_t i = 1; i < region->edge_count; i++)
        for (size_t k = 0; k < objectives; k++)
            gains[i * objectives + k] =
                deviations[k] * expected_gain((edge(region, i, k) - means[k]) / deviations[k]);
    double sum = 0;
    for (size_t i = 0; i < region->box_count; i++) {
        const struct box *box = &region->boxes[i];
        double product = 1;
        for (size_t k = 0; k < objectives; k++)
            product *= gains[box->high[k] * objectives + k] - gains[box->low[k] * objectives + k];
        sum += product;
    }
    return log(fmax(sum, DBL_MIN));
}
