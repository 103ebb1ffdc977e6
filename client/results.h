/* The results of a study, as `best` and the end of a wait show them. */
#pragma once

#include "client/client.h"

/* With a `limit` of 0, the winner or the whole Pareto set. Fails with ERROR_NOT_FOUND if none. */
bool print_best(struct client *client, int64_t limit, struct error *error);

/* Of a study that is over. Fails if it did, or has no complete trial. */
bool print_outcome(struct client *client, const json_t *study, struct error *error);

/* All that is known of one trial. */
void print_trial(const struct client *client, const struct spec *spec, const json_t *trial);
