/* Where one part of a data set comes from, worked out without reading it. */
#pragma once

#include "trainer/data/generated.h"

struct origin {
    char *inputs; /* a path, or a generated set's name; nullptr if there is no such part */
    char *labels; /* a file of targets that belongs to it, or nullptr */
    const struct generator *generator;
    bool test;
};

/* `name` is what the user gave. With `test`, the origin is that set's own test part. */
bool origin_locate(struct origin *origin, const char *name, bool test, struct error *error);
void origin_clear(struct origin *origin);

struct source *origin_read(const struct origin *origin, bool with_labels,
                           const struct table_precedent *precedent, struct error *error);

bool is_file(const char *path);
