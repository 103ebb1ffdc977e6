/* A target is NAME.c, which defines this function, with example inputs in seeds/NAME/. It aborts
 * on a broken promise; the sanitizers catch the rest. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
