/* An ordered parameter is its place on the unit scale, and the centre where it has no value. Its
 * parent then differs too, which is what sets the branches of a conditional space apart.
 *
 * Choices, and the lack of one, lie at least 1 apart. The kernel caps their difference
 * below that, so all are equally far from each other, as the corners of a simplex are. */
#include "gp/inputs.h"

#include "core/memory.h"
#include "core/model/question.h"

#include <float.h>

constexpr double choice_reach = 0.47;

static struct shear ordered_axes(const struct space *space)
{
    struct shear shear = {};
    for (size_t i = 0; i < space->count; i++) {
        if (!parameter_is_ordered(&space->parameters[i]))
            continue;
        if (shear.count == MOST_SHEARED)
            return (struct shear){};
        shear.axes[shear.count++] = i;
    }
    return shear;
}

struct kernel *kernel_create(const struct space *space, size_t feature_count)
{
    double *reach = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++)
        reach[i] = parameter_is_ordered(&space->parameters[i]) ? DBL_MAX : choice_reach;
    struct kernel *kernel = NEW(struct kernel, 1);
    *kernel = (struct kernel){
        .axis_count = space->count,
        .feature_count = feature_count,
        .reach = reach,
        .axes = NEW(struct axis, space->count),
        .shear = ordered_axes(space),
    };
    return kernel;
}

void kernel_destroy(struct kernel *kernel)
{
    if (!kernel)
        return;
    free(kernel->reach);
    free(kernel->axes);
    free(kernel->latents);
    free(kernel->latent_means);
    free(kernel);
}

void inputs_encode(const struct space *space, const double *unit, double *row)
{
    for (size_t i = 0; i < space->count; i++)
        row[i] = unit_place(&space->parameters[i], unit[i]);
}
