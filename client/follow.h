/* Follows a study to its end, across restarts of the daemon. */
#pragma once

#include "client/client.h"

#include <stdio.h>

/* Adds what is to be seen of the study to `frame`, in whole lines. On a terminal each frame takes
 * the place of the one before. A view may call the daemon. */
struct view {
    void (*draw)(void *context, const json_t *study, struct text *frame);
    void *context;
    FILE *stream;
};

/* Follows the study and prints its outcome. Fails unless it ends with a complete trial. Ctrl-C sets
 * the client's exit status. Without a view, or off a terminal, it shows a line of progress. */
bool follow_and_conclude(struct client *client, const struct view *view, struct error *error);

/* After a call that failed: if the connection was to blame, waits a moment and returns true. */
bool follow_may_retry(const struct client *client);
