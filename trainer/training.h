/* One run of training: epochs, a report after each, and the best model kept. */
#pragma once

#include "trainer/model.h"
#include "trainer/plan.h"

struct training {
    struct options options;
    struct model resumed; /* zero for a fresh start */
    struct dataset *data;
    struct plan plan;

    struct engine *engine;
    struct net net;
    struct learner *learner;
    float *weights;
    struct optimizer *optimizer;

    float *best; /* the weights of the best epoch, if they are to be saved */
    uint64_t best_epoch;
    double best_error;
    double started, saved; /* on the steady clock */
};

/* Reads any model to resume. With the data, which the caller then opens, `training_plan` finds
 * whatever else cannot work. Neither takes much time or memory. */
bool training_open(struct training *training, const struct options *options, struct error *error);
bool training_plan(struct training *training, const struct dataset *data, struct error *error);

/* Also closes `data`, if that is set. */
void training_close(struct training *training);

/* All of the above and the epochs themselves. Reports go to `reports`, and remarks to `notes`. */
bool train(const struct options *options, FILE *reports, FILE *notes, struct error *error);
