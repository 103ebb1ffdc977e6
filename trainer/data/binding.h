/* An encoding matched to the columns of one source: by name where both have names, so that a
 * later file may order its columns differently or add some, and otherwise by position. */
#pragma once

#include "trainer/data/encoding.h"

struct binding {
    const struct encoding *encoding;
    const struct source *source;
    const struct feature **features; /* [source's columns] nullptr where a column is not used */
    size_t *target_columns;          /* nullptr unless targets were asked for */
    bool in_order;                   /* each column is the input of its own number */
};

enum binding_scope { INPUTS_ONLY, WITH_TARGETS };

#define AUTO_BINDING [[gnu::cleanup(binding_clear)]]

/* Whether or not it succeeds, the binding is to be cleared. */
bool binding_make(struct binding *binding, const struct encoding *encoding,
                  const struct source *source, enum binding_scope scope, struct error *error);
void binding_clear(struct binding *binding);
