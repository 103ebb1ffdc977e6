#include "tpe/mixture.h"

#include "core/memory.h"
#include "core/model/vector.h"
#include "tpe/kernel.h"

#include <assert.h>
#include <string.h>

/* The log weight of the padding after the last component. */
constexpr float weightless = -1e20F;

/* A trial from a wider space may lie anywhere; this far out it has no say, and cannot overflow. */
constexpr double farthest = 100;

/* In a draw, the chances that a parameter follows another component, and that it follows none. */
constexpr double crossover = 0.3;
constexpr double redraw = 0.03;

constexpr double marginal_share = 0.35;

struct mixture *mixture_create(const struct space *space, size_t capacity)
{
    struct mixture *mixture = NEW(struct mixture, 1);
    size_t stride = PADDED(capacity, float);
    *mixture = (struct mixture){
        .space = space,
        .stride = stride,
        .centres = xaligned(space->count * stride, sizeof(float)),
        .weights = NEW(float, stride),
        .log_weights = NEW(float, stride),
        .terms = xaligned(stride, sizeof(float)),
        .widths = NEW(double, space->count),
    };
    for (size_t i = 0; i < stride; i++)
        mixture->log_weights[i] = weightless;
    return mixture;
}

void mixture_destroy(struct mixture *mixture)
{
    if (!mixture)
        return;
    free(mixture->centres);
    free(mixture->weights);
    free(mixture->log_weights);
    free(mixture->terms);
    free(mixture->widths);
    free(mixture);
}

void mixture_add(struct mixture *mixture, const double *unit, double weight)
{
    assert(mixture->count < mixture->stride && weight > 0);
    size_t component = mixture->count++;
    for (size_t i = 0; i < mixture->space->count; i++)
        mixture->centres[i * mixture->stride + component] =
            unit && fabs(unit[i]) < farthest ? (float)unit[i] : KERNEL_ABSENT;
    mixture->weights[component] = (float)weight;
    mixture->log_weights[component] = logf((float)weight);
    mixture->total_weight += weight;
}

double mixture_deviation(const struct mixture *mixture, size_t parameter)
{
    const float *centres = mixture->centres + parameter * mixture->stride;
    double weight = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < mixture->count; i++) {
        if (centres[i] == KERNEL_ABSENT)
            continue;
        double term = (double)mixture->weights[i] * centres[i];
        weight += mixture->weights[i];
        sum += term;
        squares += term * centres[i];
    }
    return weight ? sqrt(fmax(squares - sum * sum / weight, 0) / weight) : 1 / sqrt(12);
}

static size_t draw_component(const struct mixture *mixture, struct random *random)
{
    double left = random_unit(random) * mixture->total_weight;
    size_t component = 0;
    while (component + 1 < mixture->count && (left -= mixture->weights[component]) >= 0)
        component++;
    return component;
}

static double draw_unit(const struct parameter *parameter, float centre, double width,
                        struct random *random)
{
    if (centre == KERNEL_ABSENT || random_unit(random) < redraw)
        return random_unit(random);
    if (parameter_is_ordered(parameter))
        return centre + width * random_normal(random);
    return random_unit(random) < width ? random_unit(random) : centre;
}

void mixture_draw(const struct mixture *mixture, struct random *random, double *point)
{
    const struct space *space = mixture->space;
    size_t chosen = draw_component(mixture, random);
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        point[i] = NAN;
        if (!space_is_active(space, i, point))
            continue;
        size_t component =
            random_unit(random) < crossover ? draw_component(mixture, random) : chosen;
        float centre = mixture->centres[i * mixture->stride + component];
        point[i] = parameter_from_unit(parameter,
                                       draw_unit(parameter, centre, mixture->widths[i], random));
    }
}

double mixture_log_density(struct mixture *mixture, const double *unit)
{
    struct components components = {
        .weights = mixture->weights,
        .terms = mixture->terms,
        .count = PADDED(mixture->count, float),
    };
    memcpy(components.terms, mixture->log_weights, components.count * sizeof(float));
    float total = (float)mixture->total_weight, marginals = 0;
    for (size_t i = 0; i < mixture->space->count; i++) {
        const struct parameter *parameter = &mixture->space->parameters[i];
        float x = (float)unit[i], width = (float)mixture->widths[i];
        if (isnan(x))
            continue;
        components.centres = mixture->centres + i * mixture->stride;
        float sum = parameter_is_ordered(parameter)
                        ? kernel_add_gaussian(&components, x, width)
                        : kernel_add_choice(&components, x,
                                            width + (1 - width) * (float)parameter->levels, width);
        marginals += logf(sum / total);
    }
    double joint = kernel_log_sum_exp(components.terms, components.count) - logf(total);
    return (1 - marginal_share) * joint + marginal_share * marginals;
}
