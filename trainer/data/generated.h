/* Data sets that are computed, the same on every run: NAME, or NAME:SIZES. */
#pragma once

#include "trainer/data/dataset.h"
#include "trainer/data/source.h"

struct generator;

/* nullptr if `name` is not one of them. */
const struct generator *generator_find(const char *name);
enum task generator_task(const struct generator *generator);

/* The test part is drawn afresh, from a stream of its own. */
struct source *generator_run(const struct generator *generator, const char *name, bool test,
                             struct error *error);
