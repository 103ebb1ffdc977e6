/* The results of a study so far, kept up to date without reading any trial twice once it has
 * finished, and their plot: the objective by trial, or the first two against each other. */
#pragma once

#include "client/client.h"
#include "client/plot.h"

/* Starts as {0}, but for `goals`. */
struct scores {
    const struct goals *goals;
    struct point *points; /* of complete, feasible trials */
    size_t count, capacity;
    json_t *query;      /* where the trials that have not been seen begin */
    json_t *unfinished; /* the numbers of those that were seen too early */
};

void scores_clear(struct scores *scores);

/* After a failure, the next update carries on. */
bool scores_update(struct scores *scores, struct client *client, struct error *error);

void text_add_scores(struct text *text, struct scores *scores, const struct terminal *terminal,
                     int rows);
