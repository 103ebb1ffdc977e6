/* One objective over the whole space, as a Gaussian process fitted to a study's results. */
#pragma once

#include "core/history.h"

enum { LEAST_RESULTS = 10 };

struct landscape;

/* A region where runs diverge is most of the variance, but drowns the slopes near the best. */
enum cliffs { CLIFFS_KEPT, CLIFFS_LEVELLED };

/* Fits at most `most` trials. Fails if there are too few results, or if all are the same. Pruned
 * trials are measured against the first complete one that has a curve. */
struct landscape *landscape_fit(const struct history *history, size_t objective, size_t most,
                                enum cliffs cliffs, struct error *error);
void landscape_destroy(struct landscape *landscape);

/* The logarithm of how much better than noise alone it explains the results. */
double landscape_lead_over_noise(const struct landscape *landscape);

/* The loss, less a constant, where 1 is the way from the best result to a usual one.
 * `variance`, if not nullptr, is that of a new result there. */
double landscape_at(const struct landscape *landscape, const double *unit, double *variance);
