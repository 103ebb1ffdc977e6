#include "core/model/likeness.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/vectorized.h"

#include <math.h>

/* An ordered parameter's effect has this length, and neighbouring choices lie this many apart. */
constexpr double length = 0.85;
constexpr double choice_gap = 1e3;

/* How fast the joint effect fades as the parameters come to differ. */
constexpr double joint_fading = 2.8;

struct likeness {
    const struct space *space;
    size_t count;
    double places[][MOST_EXAMPLES]; /* for each parameter */
};

static double place_of(const struct parameter *parameter, double unit)
{
    return unit_place(parameter, unit) *
           (parameter_is_ordered(parameter) ? 1 / length : choice_gap);
}

struct likeness *likeness_create(const struct examples *examples)
{
    const struct space *space = examples->curves[0]->spec->space;
    struct likeness *likeness =
        xcalloc(1, sizeof *likeness + space->count * sizeof *likeness->places);
    *likeness = (struct likeness){.space = space, .count = examples->count};
    for (size_t j = 0; j < space->count; j++)
        for (size_t i = 0; i < examples->count; i++)
            likeness->places[j][i] = place_of(&space->parameters[j], examples->curves[i]->unit[j]);
    return likeness;
}

void likeness_destroy(struct likeness *likeness)
{
    free(likeness);
}

VECTORIZED void likeness_to(const struct likeness *likeness, const double *unit,
                            double (*alike)[PARTS])
{
    const struct space *space = likeness->space;
    double sums[MOST_EXAMPLES] = {};
    for (size_t j = 0; j < space->count; j++) {
        double place = place_of(&space->parameters[j], unit[j]);
        for (size_t i = 0; i < MOST_EXAMPLES; i++) {
            double gap = place - likeness->places[j][i], near = 1 / (1 + gap * gap);
            sums[i] += near * near;
        }
    }
    for (size_t i = 0; i < likeness->count; i++) {
        double mean = sums[i] / (double)space->count;
        alike[i][PART_COMMON] = 1;
        alike[i][PART_MAIN] = mean;
        alike[i][PART_JOINT] = exp(joint_fading * (mean - 1));
        alike[i][PART_CHANCE] = 0;
    }
}
