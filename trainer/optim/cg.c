#include "trainer/optim/cg.h"

#include "core/memory.h"

#include <math.h>
#include <sys/param.h>

enum { FIRST_KEPT_STEP = 5, SHORTEST_WINDOW = 10 };
constexpr double keeping_ratio = 1.3;
constexpr double least_progress_per_step = 5e-4;

static size_t kept_step(size_t index)
{
    return (size_t)ceil(FIRST_KEPT_STEP * pow(keeping_ratio, (double)index));
}

static size_t copy_count(size_t most_steps)
{
    size_t count = 0;
    while (count < MOST_ITERATES && kept_step(count) < most_steps)
        count++;
    return count;
}

size_t cg_vectors(size_t most_steps)
{
    return 3 + copy_count(most_steps);
}

struct cg *cg_create(const struct space *space, size_t most_steps)
{
    struct cg *cg = NEW(struct cg, 1);
    cg->space = space;
    cg->most_steps = most_steps;
    cg->residual = floats_create(space->size);
    cg->direction = floats_create(space->size);
    cg->product = floats_create(space->size);
    cg->values = NEW(double, most_steps + 1);
    for (size_t i = 0; i < copy_count(most_steps); i++)
        cg->copies[i] = floats_create(space->size);
    return cg;
}

void cg_destroy(struct cg *cg)
{
    if (!cg)
        return;
    floats_destroy(cg->residual);
    floats_destroy(cg->direction);
    floats_destroy(cg->product);
    for (size_t i = 0; i < MOST_ITERATES; i++)
        floats_destroy(cg->copies[i]);
    free(cg->values);
    free(cg);
}

static void multiply_by_b(struct cg *cg, const struct quadratic *quadratic, const float *vector)
{
    quadratic->curve(quadratic->context, vector, cg->product);
    space_combine(cg->space, cg->product, 1, cg->product, quadratic->damping, vector);
}

/* Sets the residual Bx + g, and returns q(x). */
static double begin(struct cg *cg, const struct quadratic *quadratic, float *x)
{
    const struct space *space = cg->space;
    multiply_by_b(cg, quadratic, x);
    double value = space_dot(space, x, cg->product) / 2 + space_dot(space, x, quadratic->gradient);
    if (value < 0) {
        space_combine(space, cg->residual, 1, cg->product, 1, quadratic->gradient);
        return value;
    }
    space_clear(space, x);
    space_scale(space, cg->residual, 1, quadratic->gradient);
    return 0;
}

/* Turns the direction towards the preconditioned residual, and returns the residual's norm. */
static double turn(struct cg *cg, const struct quadratic *quadratic, double previous_norm)
{
    const float *scaled = cg->residual;
    if (quadratic->preconditioner) {
        space_multiply(cg->space, cg->product, cg->residual, quadratic->preconditioner);
        scaled = cg->product;
    }
    double norm = space_dot(cg->space, cg->residual, scaled);
    if (cg->steps == 0)
        space_scale(cg->space, cg->direction, -1, scaled);
    else
        space_combine(cg->space, cg->direction, norm / previous_norm, cg->direction, -1, scaled);
    return norm;
}

static bool has_stalled(const struct cg *cg)
{
    size_t window = MAX(SHORTEST_WINDOW, divide_up(cg->steps, 10));
    if (cg->steps <= window)
        return false;
    double now = cg->values[cg->steps], before = cg->values[cg->steps - window];
    return before < 0 && (now - before) / now < least_progress_per_step * (double)window;
}

void cg_solve(struct cg *cg, const struct quadratic *quadratic, float *x)
{
    const struct space *space = cg->space;
    double value = cg->values[0] = begin(cg, quadratic, x), norm = 0;
    for (cg->steps = cg->count = 0; cg->steps < cg->most_steps && !has_stalled(cg);) {
        norm = turn(cg, quadratic, norm);
        multiply_by_b(cg, quadratic, cg->direction);
        double curvature = space_dot(space, cg->direction, cg->product);
        if (!(curvature > 0 && norm > 0))
            break;
        if (cg->count < MOST_ITERATES && cg->steps == kept_step(cg->count)) {
            space_scale(space, cg->copies[cg->count], 1, x);
            cg->iterates[cg->count] = (struct iterate){cg->copies[cg->count], value};
            cg->count++;
        }
        double length = norm / curvature;
        space_combine(space, x, 1, x, length, cg->direction);
        space_combine(space, cg->residual, 1, cg->residual, length, cg->product);
        value -= length * norm / 2;
        cg->values[++cg->steps] = value;
    }
    cg->iterates[cg->count++] = (struct iterate){x, value};
}
