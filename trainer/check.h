/* `hpstrain check`: whether sets of options can work, found without training. The daemon sends the
 * corners of a search space through it at submit. */
#pragma once

#include "core/error.h"

#include <stdio.h>

/* Each line of `input` is a JSON array of arguments. Stops at the first that cannot work, or would
 * not report all the `metrics`, which end in nullptr. Unless `accounts` is nullptr, it is told what
 * each data set's columns are taken for. */
bool check(FILE *input, const char *const *metrics, FILE *accounts, struct error *error);
