/* What becomes of a trial's output: a log, reports in the journal, and at last its result. */
#pragma once

#include "core/goals.h"

enum { STREAMS = 2 };

struct capture;

/* Opens the journal in the current folder. Reports are timed from `*started`, which may move. */
struct capture *capture_create(const struct goals *goals, const double *started,
                               struct error *error);
void capture_destroy(struct capture *capture);

/* Appends {key: value} to the journal, and takes over `value`. */
void capture_note(struct capture *capture, const char *key, json_t *value);

void capture_feed(struct capture *capture, int stream, const char *bytes, size_t length);

/* Why the output cannot be trusted, or nullptr. */
const char *capture_ambiguity(const struct capture *capture);

/* Appends the "end" entry. `failure` is nullptr if the command exited with 0. */
void capture_end(struct capture *capture, bool lost, const char *failure, double seconds);

/* Whether all of the journal is on disk; if not, it is worth calling again. */
bool capture_sync(struct capture *capture);
