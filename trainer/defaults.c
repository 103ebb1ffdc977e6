#include "trainer/defaults.h"

#include <math.h>
#include <sys/param.h>

enum { EPOCHS = 10, HISTORY = 10, LARGEST_BATCH = 128, SMALLEST_BATCH = 16, STEPS_PER_EPOCH = 100 };

#define DEFAULT(option, field, value)                                                              \
    (settings->field = options_given(options, option) ? settings->field : (value))

static size_t clamp(size_t value, size_t low, size_t high)
{
    return MIN(MAX(value, low), high);
}

static double learning_rate(const struct optimizer_settings *settings, const struct shape *shape)
{
    if (settings->method == METHOD_ADAM)
        return 0.002;
    if (settings->method == METHOD_ADAGRAD)
        return 0.01;
    /* The loss of real outputs is a sum over them, and so is steeper with more. */
    double outputs = (double)shape->units[shape->layers - 1];
    double rate = shape->loss == LOSS_SOFTMAX    ? 0.05
                  : shape->loss == LOSS_LOGISTIC ? 0.05 / sqrt(outputs)
                                                 : 0.01 / sqrt(outputs);
    return rate * sqrt(fmin(1, (double)settings->batch_size / LARGEST_BATCH));
}

static void settle_descent(struct optimizer_settings *settings, const struct options *options,
                           const struct shape *shape, size_t rows)
{
    DEFAULT("batch-size", batch_size, clamp(rows / STEPS_PER_EPOCH, SMALLEST_BATCH, LARGEST_BATCH));
    DEFAULT("learning-rate", learning_rate, learning_rate(settings, shape));
    DEFAULT("momentum", momentum, 0.9);
    DEFAULT("clip", clip, shape->steps ? 1 : 0);
}

/* Many cheap updates teach a classifier more than a few exact ones, and keep an epoch near three
 * of SGD. Deep chains need longer runs of CG, and small data can afford them. */
static size_t cg_steps(const struct shape *shape, size_t rows)
{
    enum { AFFORDABLE_ROW_STEPS = 200000, MOST = 25 };
    size_t least = shape->steps ? 20 : shape->reconstructs ? 15 : 5;
    return clamp(AFFORDABLE_ROW_STEPS / rows, least, MOST);
}

static void settle_hf(struct optimizer_settings *settings, const struct options *options,
                      const struct shape *shape, size_t rows)
{
    enum { UPDATES = 10, FEWEST_ROWS = 200, MOST_ROWS = 1000, ROWS_PER_CURVATURE_ROW = 5 };
    DEFAULT("gradient-batch", gradient_batch, clamp(rows / UPDATES, FEWEST_ROWS, MOST_ROWS));
    DEFAULT("curvature-batch", curvature_batch,
            MAX(FEWEST_ROWS, settings->gradient_batch / ROWS_PER_CURVATURE_ROW));
    DEFAULT("cg-steps", cg_steps, cg_steps(shape, rows));
    DEFAULT("damping", damping, shape->reconstructs ? 3 : 0.3);
    DEFAULT("structural-damping", structural_damping, shape->steps ? 0.03 : 0);
    DEFAULT("preconditioner", preconditioner,
            shape->steps ? PRECONDITIONER_NONE : PRECONDITIONER_FISHER);
    settings->gradient_batch = MIN(settings->gradient_batch, rows);
    settings->curvature_batch = MIN(settings->curvature_batch, settings->gradient_batch);
}

struct optimizer_settings with_defaults(const struct options *options, const struct shape *shape,
                                        size_t rows)
{
    struct optimizer_settings result = options->optimizer, *settings = &result;
    settings->seed = options->seed;
    DEFAULT("epochs", epochs, EPOCHS);
    DEFAULT("schedule", schedule, SCHEDULE_COSINE);
    DEFAULT("history", history, HISTORY);
    settle_descent(settings, options, shape, rows);
    settle_hf(settings, options, shape, rows);
    return result;
}
