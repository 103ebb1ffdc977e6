/* An objective's `pattern`: a regular expression, as Perl and Python write them, with one group. */
#pragma once

#include "core/error.h"
#include "core/mention.h"

struct pattern;

struct pattern *pattern_compile(const char *source, struct error *error);
void pattern_destroy(struct pattern *pattern);

/* The number in the group. It is cut if it goes on where the match ends, or began before it. */
struct mention pattern_find(struct pattern *pattern, const char *line);
