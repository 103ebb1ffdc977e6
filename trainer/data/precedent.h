/* What the training file settled about how a table is written, to read other files alike. */
#pragma once

#include "core/table/precedent.h"
#include "trainer/data/encoding.h"

/* The result points to `encoding`. */
struct table_precedent precedent_of(const struct encoding *encoding);
