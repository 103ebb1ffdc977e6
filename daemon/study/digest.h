/* Histories from stored trials. */
#pragma once

#include "core/history.h"
#include "store/store.h"

/* Whether a trial's observation is to have a curve, which only the store can give. */
bool digest_wants_curve(const struct spec *spec, const struct trial *trial);

void digest_read_curve(struct observation *observation, struct store *store, int64_t study,
                       const struct spec *spec);

/* Appends a study's best trials and its `latest`: what stands for a history of any length. They are
 * rated by `goals`, which need not be its `own`. */
void digest_load(struct history *history, struct store *store, int64_t study,
                 const struct goals *own, const struct goals *goals, int64_t latest);

/* Whether every point of the spec's space has a trial, in whatever state. */
bool digest_fills_space(struct store *store, int64_t study, const struct spec *spec);
