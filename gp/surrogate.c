#include "gp/surrogate.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "gp/fit.h"

/* With more trials than this running, only the latest are allowed for. */
enum { MOST_PENDING = 128 };

/* The part of the prior mean that varies. */
static double expected(const struct surrogate *surrogate, size_t output, const double *row)
{
    double sum = 0;
    for (size_t i = surrogate->axis_count; i < surrogate->width; i++)
        sum += row[i] * hints_slope(surrogate->hints, i - surrogate->axis_count, output);
    return sum;
}

static void adjust_features(const struct surrogate *surrogate, double *row)
{
    for (size_t i = surrogate->axis_count; i < surrogate->width; i++)
        row[i] -= surrogate->feature_means[i - surrogate->axis_count];
    for (size_t i = surrogate->axis_count + OWN_HINTS; i < surrogate->width; i++)
        row[i] *= surrogate->heredity;
}

void surrogate_encode(const struct surrogate *surrogate, const double *unit, double *row)
{
    hints_encode(surrogate->hints, unit, row);
    adjust_features(surrogate, row);
}

static void encode_rows(struct surrogate *surrogate, const struct question *question)
{
    size_t count = surrogate->digest->count, width = surrogate->width;
    for (size_t i = 0; i < count; i++) {
        double *row = surrogate->rows + i * width;
        hints_encode(surrogate->hints, surrogate->digest->members[i]->unit, row);
        for (size_t j = surrogate->axis_count; j < width; j++)
            surrogate->feature_means[j - surrogate->axis_count] += row[j] / (double)count;
    }
    surrogate->heredity =
        hints_heredity(surrogate->hints, question, surrogate->digest, surrogate->rows);
    for (size_t i = 0; i < count; i++)
        adjust_features(surrogate, surrogate->rows + i * width);
    AUTO_FREE double *unit = NEW(double, surrogate->axis_count);
    for (size_t i = 0; i < surrogate->pending_count; i++) {
        point_to_unit(question->spec->space, question->pending[question->pending_count - 1 - i],
                      unit);
        surrogate_encode(surrogate, unit, surrogate->rows + (count + i) * width);
    }
}

struct surrogate *surrogate_create(const struct question *question, const struct hints *hints,
                                   const struct digest *digest)
{
    size_t axes = question->spec->space->count, width = axes + hints_count(hints);
    size_t objectives = question->history->objective_count;
    size_t outputs = objectives + question->history->constraint_count;
    size_t pending =
        question->pending_count < MOST_PENDING ? question->pending_count : MOST_PENDING;
    struct surrogate *surrogate = NEW(struct surrogate, 1);
    *surrogate = (struct surrogate){
        .hints = hints,
        .digest = digest,
        .axis_count = axes,
        .width = width,
        .rows = NEW(double, (digest->count + pending) * width),
        .pending_count = pending,
        .feature_means = NEW(double, width - axes),
        .outputs = NEW(struct output, outputs),
        .objective_count = objectives,
        .output_count = outputs,
    };
    encode_rows(surrogate, question);
    for (size_t k = 0; k < outputs; k++) {
        struct targets *targets = targets_create(digest, k, objectives, outputs);
        for (size_t i = 0; i < digest->count; i++)
            targets->expected[i] = expected(surrogate, k, surrogate->rows + i * width);
        targets->heredity = surrogate->heredity;
        surrogate->outputs[k].targets = targets;
    }
    return surrogate;
}

void surrogate_destroy(struct surrogate *surrogate)
{
    if (!surrogate)
        return;
    for (size_t k = 0; k < surrogate->output_count; k++) {
        posterior_destroy(surrogate->outputs[k].posterior);
        targets_destroy(surrogate->outputs[k].targets);
    }
    free(surrogate->outputs);
    free(surrogate->feature_means);
    free(surrogate->rows);
    free(surrogate);
}

void surrogate_fit(const struct surrogate *surrogate, struct kernel *const *kernels)
{
    for (size_t k = 0; k < surrogate->output_count; k++)
        kernel_fit(kernels[k], surrogate->rows, surrogate->outputs[k].targets);
}

void surrogate_condition(struct surrogate *surrogate, struct kernel *const *kernels)
{
    for (size_t k = 0; k < surrogate->output_count; k++)
        surrogate->outputs[k].posterior = kernel_condition(
            kernels[k], surrogate->rows, surrogate->outputs[k].targets, surrogate->pending_count);
}

void surrogate_predict(const struct surrogate *surrogate, size_t output, const double *rows,
                       size_t count, double *means, double *variances)
{
    posterior_predict(surrogate->outputs[output].posterior, rows, count, means, variances);
    for (size_t i = 0; i < count; i++)
        means[i] += surrogate->outputs[output].targets->level +
                    expected(surrogate, output, rows + i * surrogate->width);
}

double surrogate_result(const struct surrogate *surrogate, size_t output, size_t index)
{
    if (index < surrogate->digest->count)
        return targets_result(surrogate->outputs[output].targets, index);
    double mean;
    surrogate_predict(surrogate, output, surrogate->rows + index * surrogate->width, 1, &mean,
                      nullptr);
    return mean;
}
