/* Reads trial.list a page at a time. A `query` holds that method's parameters, and its `after` is
 * advanced past the trials that were read. */
#pragma once

#include "client/client.h"

/* The most trials that the daemon lists at once. */
enum { PAGE_SIZE = 1000 };

/* A query for each trial's number and these fields, which have spaces between them. */
json_t *pages_query(const char *fields);

/* A list of trials, which is empty at the end. */
json_t *pages_next(struct client *client, json_t *query, struct error *error);

/* Hands each page to `take`, the empty one at the end included. `take` must not call the daemon. */
bool pages_each(struct client *client, json_t *query, void (*take)(void *context, json_t *page),
                void *context, struct error *error);
