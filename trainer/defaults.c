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

/* A squared loss has no bound on its slope, so too high a rate diverges. Its curvature grows with
 * the number of units, and with the scaling of those that dropout leaves. */
static double stable_rate(const struct shape *shape, double dropout)
{
    size_t units = shape->inputs;
    for (size_t i = 0; i + 1 < shape->layers; i++)
        units += shape->units[i];
    return 2 * pow(1 - dropout, 2) / (double)units;
}

static double learning_rate(const struct optimizer_settings *settings, const struct shape *shape,
                            double dropout, size_t rows)
{
    enum { FEW_ROWS = 10000 };
    if (settings->method == METHOD_ADAM)
        return 0.002;
    if (settings->method == METHOD_ADAGRAD)
        return rows < FEW_ROWS ? 0.03 : 0.01;
    double rate = 0.05 * sqrt(fmin(1, (double)settings->batch_size / LARGEST_BATCH));
    if (shape->loss == LOSS_SOFTMAX)
        return rate;
    /* The other losses are sums over the outputs, and so are steeper with more. */
    rate /= sqrt((double)shape->units[shape->layers - 1]);
    return shape->loss == LOSS_LOGISTIC ? rate : fmin(rate / 5, stable_rate(shape, dropout));
}

static void settle_descent(struct optimizer_settings *settings, const struct options *options,
                           const struct shape *shape, size_t rows)
{
    DEFAULT("batch-size", batch_size, clamp(rows / STEPS_PER_EPOCH, SMALLEST_BATCH, LARGEST_BATCH));
    DEFAULT("learning-rate", learning_rate,
            learning_rate(settings, shape, options->regularization.dropout, rows));
    DEFAULT("momentum", momentum, 0.9);
    /* No rate is safe for every regressor, and a default one must not diverge. */
    bool guarded = settings->method == METHOD_SGD && shape->loss == LOSS_SQUARED &&
                   !options_given(options, "learning-rate");
    DEFAULT("clip", clip, shape->steps ? 1 : guarded ? 10 : 0);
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
