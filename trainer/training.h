/* One run of training: epochs, a report after each, and the best model kept. */
#pragma once

#include "trainer/model.h"
#include "trainer/plan.h"

/* Other processes that share in a run. Each member stands in for what a lone process does, and may
 * be left zero. */
struct company {
    void *context;
    const struct peers *peers;
    bool (*epoch)(struct company *self, double *loss, struct error *error);
    struct score (*evaluate)(struct company *self, const float *weights, const struct rows *rows);
    /* Copies this process's part of a saved vector. */
    void (*take_share)(struct company *self, float *own, const float *whole);
    bool (*write_model)(struct company *self, struct model *model, const char *path,
                        struct error *error);
    bool saves_every_epoch;
};

struct training {
    struct options options;
    struct model resumed; /* zero for a fresh start */
    struct dataset *data;
    struct plan plan;

    struct company company;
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

/* The stages of a run. The first is all of the above, with the data. Reports go to `reports`, and
 * remarks to `notes`. `company` may be nullptr. */
bool training_prepare(struct training *training, const struct options *options,
                      struct error *error);
void training_introduce(const struct training *training, FILE *notes);
void training_build(struct training *training, const struct company *company);
bool training_run(struct training *training, FILE *reports, FILE *notes, struct error *error);

/* All the stages, for a process that is alone. */
bool train(const struct options *options, FILE *reports, FILE *notes, struct error *error);
