#include "gp/transfer.h"

#include "core/memory.h"
#include "core/model/standing.h"
#include "core/model/warp.h"
#include "gp/fit.h"
#include "gp/inputs.h"

/* The trials to learn from are shared out among the studies. */
enum { MOST_TRIALS = 192, FEWEST_TRIALS = 48, ALL_TRIALS = 768 };

static const double expected_slope = 1;

/* One objective of one earlier study. */
struct source {
    size_t objective;
    double *rows, *targets;
    struct kernel *kernel;
    struct posterior *posterior;
};

struct transfer {
    const struct space *space;
    struct source *sources;
    size_t count, capacity;
    double share; /* of one study */
};

static struct source learn(const struct space *space, const struct digest *digest, size_t objective)
{
    struct source source = {
        .objective = objective,
        .rows = NEW(double, digest->count * space->count),
        .targets = NEW(double, digest->count),
        .kernel = kernel_create(space, 0),
    };
    for (size_t i = 0; i < digest->count; i++)
        inputs_encode(space, digest->members[i]->unit, source.rows + i * space->count);
    standing_losses(digest, objective, source.targets);
    warp_losses(source.targets, digest->count);
    struct evidence evidence = {source.rows, source.targets, digest->count, 0};
    kernel_fit(source.kernel, &evidence);
    source.posterior = posterior_create(source.kernel, &evidence);
    return source;
}

struct transfer *transfer_create(const struct question *question)
{
    struct transfer *transfer = NEW(struct transfer, 1);
    transfer->space = question->spec->space;
    if (!question->related_count)
        return transfer;
    transfer->share = 1 / (double)question->related_count;
    struct digest *digest;
    size_t trials = (size_t)fmin(fmax(ALL_TRIALS * transfer->share, FEWEST_TRIALS), MOST_TRIALS);
    for (size_t i = 0; i < question->related_count; i++) {
        const struct history *history = question->related[i];
        digest = digest_create(trials);
        digest_update(digest, history, history->count);
        for (size_t objective = 0; digest->count > 1 && objective < history->objective_count &&
                                   objective < question->history->objective_count;
             objective++) {
            RESERVE(transfer->sources, transfer->capacity, transfer->count + 1);
            transfer->sources[transfer->count++] = learn(transfer->space, digest, objective);
        }
        digest_destroy(digest);
    }
    return transfer;
}

void transfer_destroy(struct transfer *transfer)
{
    if (!transfer)
        return;
    for (size_t i = 0; i < transfer->count; i++) {
        struct source *source = &transfer->sources[i];
        posterior_destroy(source->posterior);
        kernel_destroy(source->kernel);
        free(source->rows);
        free(source->targets);
    }
    free(transfer->sources);
    free(transfer);
}

size_t transfer_feature_count(const struct transfer *transfer)
{
    return transfer->count;
}

/* Features are scaled by the root of the share and slopes by the other, so that neither the
 * expected effect nor its variance grows with the number of studies. */
double transfer_slope(const struct transfer *transfer, size_t feature, size_t objective)
{
    return transfer->sources[feature].objective == objective
               ? expected_slope * sqrt(transfer->share)
               : 0;
}

void transfer_encode(const struct transfer *transfer, const double *unit, double *row)
{
    inputs_encode(transfer->space, unit, row);
    for (size_t i = 0; i < transfer->count; i++) {
        double *feature = &row[transfer->space->count + i];
        posterior_predict(transfer->sources[i].posterior, row, 1, feature, NULL);
        *feature *= sqrt(transfer->share);
    }
}
