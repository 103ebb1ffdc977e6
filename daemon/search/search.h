/* The study's sampler, and what holds whichever it is: the user's defaults come first, and no point
 * is repeated while others are untried (but by `random`). */
#pragma once

#include "core/sampler.h"

struct search;

/* The spec outlives the search. */
struct search *search_create(const struct spec *spec);
void search_destroy(struct search *search);

/* False if proposals take only microseconds and never read the history, which may then be empty. */
bool search_reads_history(const struct spec *spec);

/* Always writes a point, if need be one that was tried: the caller sees to a used-up space.
 * `manual` is asked only to fill in an enqueued trial. */
void search_propose(struct search *search, const struct question *question, double *point);
