/* What one look at an attempt found, and what that means for its trial. */
#pragma once

#include "daemon/run/executor.h"
#include "daemon/study/change.h"
#include "store/attempts.h"

struct sighting {
    json_t *entries;      /* of the journal, since those that are stored */
    int64_t journal_read; /* up to their end */
    bool has_read_all;    /* else the journal goes on, perhaps to its end */
    bool is_over;         /* no process is left, and the journal is read to its end */
    bool is_blameless;    /* if it is lost, that uses up no retry */
    struct verdict verdict;
    const char *refusal; /* why it could never start, or nullptr */
};

/* Stores the reports and, once it is over, the result. It runs on the disk's thread. */
bool outcome_apply(struct change *change, struct attempt_record record,
                   const struct sighting *sighting, struct error *error);
