/* A trial's output on disk: capped however much it prints, and read by offset. See folder.h. */
#pragma once

#include "core/text.h"

#include <stdint.h>

/* Starts as {0}, and writes to the current folder. */
struct log_writer {
    int file;
    int64_t size;
};

/* What a full disk refuses is dropped: the trial matters more than its log. */
void log_write(struct log_writer *log, const char *bytes, size_t length);

struct log_piece {
    struct text text;
    int64_t next;    /* the offset to go on from */
    int64_t skipped; /* the bytes before the text that are no longer kept */
    bool is_last;    /* so far */
};

/* Up to `limit` bytes from `offset`, which counts from the end if it is negative. */
void log_read(const char *folder, int64_t offset, size_t limit, struct log_piece *piece);
