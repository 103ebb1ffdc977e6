/* The models of a study's outputs: its objectives, and after them its constraints. */
#pragma once

#include "gp/hints.h"
#include "gp/posterior.h"
#include "gp/targets.h"

struct output {
    struct targets *targets;
    struct posterior *posterior;
};

struct surrogate {
    const struct hints *hints;
    const struct digest *digest;
    size_t axis_count, width;
    double *rows; /* the digest's members, then the pending points */
    size_t pending_count;
    double *feature_means; /* over the members; rows hold features less these */
    double heredity;       /* and those from earlier studies times this */
    struct output *outputs;
    size_t objective_count, output_count;
};

/* The digest may not be empty. Before it can predict, it must be conditioned. */
struct surrogate *surrogate_create(const struct question *question, const struct hints *hints,
                                   const struct digest *digest);
void surrogate_destroy(struct surrogate *surrogate);

/* Both take a kernel for each output. Fitting takes no notice of pending points. */
void surrogate_fit(const struct surrogate *surrogate, struct kernel *const *kernels);
void surrogate_condition(struct surrogate *surrogate, struct kernel *const *kernels);

void surrogate_encode(const struct surrogate *surrogate, const double *unit, double *row);

void surrogate_predict(const struct surrogate *surrogate, size_t output, const double *rows,
                       size_t count, double *means, double *variances);

/* At one of its own rows: a member's result, or what is expected of a pending point. */
double surrogate_result(const struct surrogate *surrogate, size_t output, size_t index);
