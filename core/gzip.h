/* A user's file as bytes in memory, whether or not it is gzipped. */
#pragma once

#include "core/error.h"

#include <stddef.h>

/* The content, followed by a NUL that `size` does not count. The caller frees it. */
char *gzip_read(const char *path, size_t *size, struct error *error);
