/* What a run will do: the options, with a default that suits the data for each one not given.
 * Whatever cannot work is refused here, before anything is trained. */
#pragma once

#include "trainer/options.h"

struct plan {
    struct shape shape;
    struct initialization initialization;
    size_t pretrain;
    struct optimizer_settings optimizer;
    struct regularization regularization;
    const struct kernels *kernels;
    size_t threads;
};

struct data_options plan_data_options(const struct options *options);

/* Like dataset_open, but every message begins with an option. */
struct dataset *plan_open_data(const struct options *options, struct error *error);

bool plan_make(struct plan *plan, const struct options *options, const struct dataset *data,
               struct error *error);

/* One line on the net and its optimizer. */
void plan_print(const struct plan *plan, FILE *stream);
