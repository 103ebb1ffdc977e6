/* `hpstrain predict`: a saved model's answer for each row of a file. */
#pragma once

#include "trainer/options.h"

bool predict(const struct options *options, FILE *output, FILE *notes, struct error *error);
