#include "gp/surrogate.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"
#include "core/model/warp.h"
#include "gp/fit.h"

/* With more trials than this running, only the latest are allowed for. */
enum { MOST_PENDING = 128 };

/* Where nothing is known, an objective is expected at this quantile of the results. A search
 * gathers its results in good places, so their mean would flatter the rest of the space. */
static const double pessimism = 0.9;

static double prior_mean(const struct surrogate *surrogate, size_t output, const double *row)
{
    double mean = surrogate->outputs[output].level;
    for (size_t i = surrogate->axis_count; i < surrogate->width; i++)
        mean += row[i] * transfer_slope(surrogate->transfer, i - surrogate->axis_count, output);
    return mean;
}

void surrogate_encode(const struct surrogate *surrogate, const double *unit, double *row)
{
    transfer_encode(surrogate->transfer, unit, row);
    for (size_t i = surrogate->axis_count; i < surrogate->width; i++)
        row[i] -= surrogate->feature_means[i - surrogate->axis_count];
}

static void encode_rows(struct surrogate *surrogate, const struct question *question)
{
    size_t count = surrogate->digest->count, width = surrogate->width;
    for (size_t i = 0; i < count; i++)
        transfer_encode(surrogate->transfer, surrogate->digest->members[i]->unit,
                        surrogate->rows + i * width);
    for (size_t j = surrogate->axis_count; j < width; j++) {
        double *mean = &surrogate->feature_means[j - surrogate->axis_count];
        for (size_t i = 0; i < count; i++)
            *mean += surrogate->rows[i * width + j] / (double)count;
        for (size_t i = 0; i < count; i++)
            surrogate->rows[i * width + j] -= *mean;
    }
    AUTO_FREE double *unit = NEW(double, surrogate->axis_count);
    for (size_t i = 0; i < surrogate->pending_count; i++) {
        point_to_unit(question->spec->space, question->pending[question->pending_count - 1 - i],
                      unit);
        surrogate_encode(surrogate, unit, surrogate->rows + (count + i) * width);
    }
}

static void prepare_objective(struct surrogate *surrogate, size_t objective)
{
    struct output *output = &surrogate->outputs[objective];
    size_t count = surrogate->digest->count;
    standing_losses(surrogate->digest, objective, output->residuals);
    warp_losses(output->residuals, count);
    for (size_t i = 0; i < count; i++)
        output->residuals[i] -=
            prior_mean(surrogate, objective, surrogate->rows + i * surrogate->width);
    output->level = finite_quantile(output->residuals, count, pessimism);
    for (size_t i = 0; i < count; i++)
        output->residuals[i] -= output->level;
}

/* An excess is kept as it is near the bound, and grows only logarithmically far from it. */
static void prepare_constraint(struct output *output, const struct digest *digest,
                               size_t constraint)
{
    double *values = output->residuals;
    for (size_t i = 0; i < digest->count; i++)
        values[i] = fabs(digest->members[i]->excess[constraint]);
    double scale = finite_quantile(values, digest->count, 0.5);
    for (size_t i = 0; i < digest->count; i++)
        values[i] = asinh(digest->members[i]->excess[constraint] / (scale > 0 ? scale : 1));
    double usual = finite_quantile(values, digest->count, 0.5);
    for (size_t i = 0; i < digest->count; i++)
        if (!isfinite(values[i]))
            values[i] = isnan(usual) ? 0 : usual;
    output->bound = standardize(values, digest->count);
}

struct surrogate *surrogate_create(const struct question *question, const struct transfer *transfer,
                                   const struct digest *digest)
{
    size_t axes = question->spec->space->count, features = transfer_feature_count(transfer);
    size_t objectives = question->history->objective_count;
    size_t outputs = objectives + question->history->constraint_count;
    size_t pending =
        question->pending_count < MOST_PENDING ? question->pending_count : MOST_PENDING;
    struct surrogate *surrogate = NEW(struct surrogate, 1);
    *surrogate = (struct surrogate){
        .transfer = transfer,
        .digest = digest,
        .axis_count = axes,
        .width = axes + features,
        .rows = NEW(double, (digest->count + pending) * (axes + features)),
        .pending_count = pending,
        .feature_means = NEW(double, features),
        .outputs = NEW(struct output, outputs),
        .objective_count = objectives,
        .output_count = outputs,
    };
    encode_rows(surrogate, question);
    for (size_t i = 0; i < outputs; i++) {
        surrogate->outputs[i].residuals = NEW(double, digest->count);
        if (i < objectives)
            prepare_objective(surrogate, i);
        else
            prepare_constraint(&surrogate->outputs[i], digest, i - objectives);
    }
    return surrogate;
}

void surrogate_destroy(struct surrogate *surrogate)
{
    if (!surrogate)
        return;
    for (size_t i = 0; i < surrogate->output_count; i++) {
        posterior_destroy(surrogate->outputs[i].posterior);
        free(surrogate->outputs[i].residuals);
    }
    free(surrogate->outputs);
    free(surrogate->feature_means);
    free(surrogate->rows);
    free(surrogate);
}

void surrogate_fit(const struct surrogate *surrogate, struct kernel *const *kernels)
{
    for (size_t i = 0; i < surrogate->output_count; i++)
        kernel_fit(kernels[i], &(struct evidence){surrogate->rows, surrogate->outputs[i].residuals,
                                                  surrogate->digest->count, 0});
}

void surrogate_condition(struct surrogate *surrogate, struct kernel *const *kernels)
{
    for (size_t i = 0; i < surrogate->output_count; i++) {
        struct output *output = &surrogate->outputs[i];
        struct evidence evidence = {surrogate->rows, output->residuals, surrogate->digest->count,
                                    surrogate->pending_count};
        output->posterior = posterior_create(kernels[i], &evidence);
    }
}

void surrogate_predict(const struct surrogate *surrogate, size_t output, const double *rows,
                       size_t count, double *means, double *variances)
{
    posterior_predict(surrogate->outputs[output].posterior, rows, count, means, variances);
    for (size_t i = 0; i < count; i++)
        means[i] += prior_mean(surrogate, output, rows + i * surrogate->width);
}

double surrogate_belief(const struct surrogate *surrogate, size_t output, size_t index)
{
    const double *row = surrogate->rows + index * surrogate->width;
    if (index < surrogate->digest->count)
        return posterior_fitted(surrogate->outputs[output].posterior, index) +
               prior_mean(surrogate, output, row);
    double mean;
    surrogate_predict(surrogate, output, row, 1, &mean, NULL);
    return mean;
}
