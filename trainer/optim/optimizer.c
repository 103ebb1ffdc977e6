#include "trainer/optim/optimizer.h"

#include "core/memory.h"
#include "trainer/kernels/random.h"

#include <math.h>

static const struct optimizer_type *const types[METHOD_COUNT] = {
    [METHOD_SGD] = &optimizer_sgd,     [METHOD_ADAGRAD] = &optimizer_adagrad,
    [METHOD_ADAM] = &optimizer_adam,   [METHOD_HF] = &optimizer_hf,
    [METHOD_LBFGS] = &optimizer_lbfgs,
};

/* An epoch whose mean loss is this many times that of the untrained net does not recover. */
constexpr double hopeless_growth = 1000;

struct optimizer *optimizer_create(const struct optimizer_settings *settings,
                                   struct objective *objective, float *weights)
{
    const struct optimizer_type *type = types[settings->method];
    struct optimizer *optimizer = xcalloc(1, type->size);
    *optimizer = (struct optimizer){
        .type = type,
        .settings = *settings,
        .objective = objective,
        .space = &objective->space,
        .weights = weights,
        .memory = floats_create(type->memory * objective->space.size),
        .progress.damping = settings->damping,
        .order = NEW(uint32_t, objective->rows),
    };
    type->start(optimizer);
    return optimizer;
}

void optimizer_destroy(struct optimizer *optimizer)
{
    if (!optimizer)
        return;
    optimizer->type->stop(optimizer);
    floats_destroy(optimizer->memory);
    free(optimizer->order);
    free(optimizer);
}

size_t optimizer_vectors(const struct optimizer_settings *settings)
{
    const struct optimizer_type *type = types[settings->method];
    return type->memory + type->scratch(settings);
}

static bool diverged(const struct optimizer *optimizer, double mean)
{
    return !isfinite(mean) || mean > hopeless_growth * fmax(optimizer->progress.first_loss, 1);
}

bool optimizer_tally(struct optimizer *optimizer, double *mean, double loss, size_t rows)
{
    if (optimizer->progress.steps++ == 0)
        optimizer->progress.first_loss = loss;
    *mean += loss * (double)rows / (double)optimizer->objective->rows;
    return !diverged(optimizer, *mean);
}

bool optimizer_epoch(struct optimizer *optimizer, double *loss, struct error *error)
{
    *loss = optimizer->type->epoch(optimizer);
    optimizer->progress.epochs++;
    const float *weights = optimizer->weights;
    return (!diverged(optimizer, *loss) &&
            isfinite(space_dot(optimizer->space, weights, weights))) ||
           optimizer_fail_diverged(optimizer, error);
}

bool optimizer_fail_diverged(const struct optimizer *optimizer, struct error *error)
{
    bool has_rate = method_descends(optimizer->settings.method);
    return fail_as(error, ERROR_FAILED, "training diverged in epoch %lu; try a lower %s",
                   (unsigned long)optimizer->progress.epochs,
                   has_rate ? "--learning-rate" : "--init-scale");
}

void optimizer_shuffle(struct optimizer *optimizer)
{
    uint64_t stream = random_at(optimizer->settings.seed, STREAM_ORDER);
    uint64_t key = random_at(stream, optimizer->progress.epochs);
    for (uint32_t row = 0; row < optimizer->objective->rows; row++) {
        uint32_t other = random_below(random_at(key, row), row + 1);
        optimizer->order[row] = optimizer->order[other];
        optimizer->order[other] = row;
    }
}

struct batch optimizer_batch(const struct optimizer *optimizer, size_t first, size_t count)
{
    uint64_t stream = random_at(optimizer->settings.seed, STREAM_DROPOUT);
    return (struct batch){optimizer->order, first, count,
                          random_at(stream, optimizer->progress.steps) | 1};
}

double optimizer_pace(const struct optimizer *optimizer, double fraction)
{
    const double last_pace = 0.01;
    double done =
        ((double)optimizer->progress.epochs + fraction) / (double)optimizer->settings.epochs;
    switch (optimizer->settings.schedule) {
    case SCHEDULE_COSINE:
        return (1 + cos(M_PI * done)) / 2;
    case SCHEDULE_LINEAR:
        return 1 - done;
    case SCHEDULE_EXPONENTIAL:
        return pow(last_pace, done);
    case SCHEDULE_STEP:
        return done < 0.5 ? 1 : done < 0.75 ? sqrt(last_pace) : last_pace;
    case SCHEDULE_INVERSE:
        return 1 / fmax(1, 10 * done);
    default:
        return 1;
    }
}

double optimizer_penalty(const struct optimizer *optimizer, const float *weights, float *gradient)
{
    double l2 = optimizer->settings.l2;
    if (l2 == 0)
        return 0;
    if (gradient)
        space_combine(optimizer->space, gradient, 1, gradient, (float)l2, weights);
    return l2 / 2 * space_dot(optimizer->space, weights, weights);
}
