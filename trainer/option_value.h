/* Reads one option's text into its field. */
#pragma once

#include "trainer/option_table.h"
#include "trainer/options.h"

/* An empty text means that the option stood alone. The message does not name the option. */
bool option_read(const struct option *option, const char *text, struct options *options,
                 struct error *error);
