/* The thread that owns the database. All writes that arrive during one commit share the next, so
 * many clients cost little more than one. Errands end on the loop in the order in which they ran.
 */
#pragma once

#include "store/store.h"

#include <sys/queue.h>
#include <uv.h>

/* The caller fills in the first four members, and keeps it until `done`. */
struct errand {
    bool writes;
    /* On the disk's thread. If it fails, what it wrote is undone. */
    bool (*run)(void *context, struct store *store, struct error *error);
    /* On the loop. `error` is nullptr if it ran well and what it wrote is durable. */
    void (*done)(void *context, const struct error *error);
    void *context;

    STAILQ_ENTRY(errand) link;
    bool succeeded;
    struct error error;
};

struct disk *disk_start(uv_loop_t *loop, struct store *store);
void disk_submit(struct disk *disk, struct errand *errand);

/* No errand may be under way. The store is the caller's again. */
void disk_stop(struct disk *disk);
