/* SGD, AdaGrad and Adam: one loop over shuffled batches, and three rules for moving a weight.
 * A rule needs only that weight's own gradient, so it runs inside the backward pass. */
#include "trainer/optim/optimizer.h"

#include <math.h>
#include <sys/param.h>

constexpr float adam_memory = 0.999f;
constexpr float adam_epsilon = 1e-8f;
constexpr float adagrad_epsilon = 1e-6f;

struct descent {
    struct optimizer base;
    step_kernel *rule;
    struct step step;
    float *gradient; /* only for clipping, which has to see all of it first */
};

static size_t scratch(const struct optimizer_settings *settings)
{
    return settings->clip != 0;
}

static void start(struct optimizer *optimizer)
{
    struct descent *descent = (struct descent *)optimizer;
    const struct vector_kernels *kernels = optimizer->space->engine->kernels->vectors;
    step_kernel *rules[] = {[METHOD_SGD] = kernels->sgd,
                            [METHOD_ADAGRAD] = kernels->adagrad,
                            [METHOD_ADAM] = kernels->adam};
    descent->rule = rules[optimizer->settings.method];
    if (optimizer->settings.clip)
        descent->gradient = floats_create(optimizer->space->size);
}

static void stop(struct optimizer *optimizer)
{
    floats_destroy(((struct descent *)optimizer)->gradient);
}

static void apply(void *context, size_t first, size_t count, const float *gradient)
{
    const struct descent *descent = context;
    descent->rule(&descent->step, first, count, gradient);
}

/* Sutskever et al. 2013 raise momentum through 1/2, 3/4, 5/6, ... */
static double momentum(const struct optimizer *optimizer)
{
    const struct optimizer_settings *settings = &optimizer->settings;
    if (!settings->momentum_warmup)
        return settings->momentum;
    uint64_t stage = optimizer->progress.steps / settings->momentum_warmup + 1;
    return fmin(settings->momentum, 1 - 0.5 / (double)stage);
}

struct update optimizer_next_update(struct optimizer *optimizer, double fraction)
{
    struct descent *descent = (struct descent *)optimizer;
    const struct optimizer_settings *settings = &optimizer->settings;
    struct step *step = &descent->step;
    *step = (struct step){
        .weights = optimizer->weights,
        .mean = optimizer->memory,
        .squares = optimizer->memory + (optimizer->type->memory - 1) * optimizer->space->size,
        .rate = settings->learning_rate * optimizer_pace(optimizer, fraction),
        .l2 = settings->l2,
        .momentum = settings->method == METHOD_SGD ? momentum(optimizer) : settings->momentum,
        .memory = adam_memory,
        .epsilon = adagrad_epsilon,
        .nesterov = settings->nesterov,
    };
    if (settings->method == METHOD_ADAM) {
        double steps = (double)optimizer->progress.steps + 1;
        double correction = sqrt(1 - pow(adam_memory, steps));
        step->rate *= correction / (1 - pow(settings->momentum, steps));
        step->epsilon = adam_epsilon * correction;
    }
    /* A small batch has time to fetch only the first, and the weights were read not long ago. */
    return (struct update){apply, descent, {step->mean, step->weights, step->squares}};
}

struct delivery {
    const struct update *update;
    const float *gradient;
};

static void deliver_lines(void *context, size_t first, size_t count)
{
    const struct delivery *delivery = context;
    delivery->update->apply(delivery->update->context, first * LINE, count * LINE,
                            delivery->gradient + first * LINE);
}

double optimizer_descend(struct optimizer *optimizer, struct batch batch,
                         const struct update *update)
{
    struct objective *objective = optimizer->objective;
    const struct space *space = optimizer->space;
    float *gradient = ((struct descent *)optimizer)->gradient;
    if (!gradient)
        return objective->descend(objective, optimizer->weights, batch, update);
    double loss = objective->gradient(objective, optimizer->weights, batch, gradient, nullptr);
    double length = sqrt(space_dot(space, gradient, gradient));
    if (length > optimizer->settings.clip)
        space_scale(space, gradient, optimizer->settings.clip / length, gradient);
    engine_divide(space->engine, space->size / LINE, LINE, deliver_lines,
                  &(struct delivery){update, gradient});
    return loss;
}

static double epoch(struct optimizer *optimizer)
{
    struct descent *descent = (struct descent *)optimizer;
    struct objective *objective = optimizer->objective;
    size_t rows = objective->rows, batch_size = MIN(optimizer->settings.batch_size, rows);
    double mean = 0;
    optimizer_shuffle(optimizer);
    for (size_t first = 0; first < rows; first += batch_size) {
        struct batch batch = optimizer_batch(optimizer, first, MIN(batch_size, rows - first));
        struct update update = optimizer_next_update(optimizer, (double)first / (double)rows);
        /* The few rows that are left over must not pull as hard as a whole batch. */
        descent->step.rate *= (float)batch.count / (float)batch_size;
        double loss = optimizer_descend(optimizer, batch, &update);
        if (objective->constrain)
            objective->constrain(objective, optimizer->weights);
        if (!optimizer_tally(optimizer, &mean, loss, batch.count))
            break;
    }
    return mean;
}

#define DESCENT                                                                                    \
    .size = sizeof(struct descent), .scratch = scratch, .start = start, .stop = stop, .epoch = epoch

const struct optimizer_type optimizer_sgd = {DESCENT, .memory = 1};
const struct optimizer_type optimizer_adagrad = {DESCENT, .memory = 1};
const struct optimizer_type optimizer_adam = {DESCENT, .memory = 2};
