/* Reads reports from the lines that a trial prints. The metrics of one step may be spread over
 * several lines: a new report begins with a new step, or when a metric comes again. */
#pragma once

#include "core/report.h"

struct output;

/* `deliver` gets each report as soon as it has all the objectives, or else when the next begins. */
struct output *output_create(const struct goals *goals,
                             void (*deliver)(void *context, const struct report *report),
                             void *context);
void output_destroy(struct output *output);

/* Takes a line from `struct lines`. Fails, quoting it, if it is ambiguous. */
bool output_read(struct output *output, const char *line, struct error *error);

/* The trial's result, for the caller to clear. It has no metrics if nothing was reported. */
struct report output_finish(struct output *output);
