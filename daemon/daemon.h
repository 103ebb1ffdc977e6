/* The running daemon. All of it belongs to the loop's thread, unless a comment says otherwise.
 *
 * The database is the truth and memory a copy. Whatever changes a study is a `struct change`: it is
 * checked and written on the disk's thread, and only once it is committed does the loop hear of
 * it, reply, and start or kill processes. A failed commit thus leaves nothing to undo. */
#pragma once

#include "core/json.h"
#include "daemon/lookout.h"

#include <sys/queue.h>
#include <uv.h>

struct settings {
    char *folder;
    int64_t cpus;
    json_t *gpus; /* their names */
    char *cwd;    /* for the trials of a study that names none */
};

struct change;

struct daemon {
    uv_loop_t loop;
    const struct settings *settings; /* constant, so any thread may read them */
    double started;
    bool is_stopping;
    bool is_evicted; /* what is in the state folder may be another daemon's by now */
    struct disk *disk;
    struct scheduler *scheduler;
    struct server *server;
    TAILQ_HEAD(, study) studies; /* oldest first */
    void *studies_by_name;       /* a tsearch tree */
    uv_signal_t stop_signals[2];
    struct lookout database_lookout, lock_lookout;
};

/* Serves until it is stopped. `ready` is called once the socket answers. */
bool daemon_run(const struct settings *settings, void (*ready)(const struct settings *settings),
                struct error *error);

/* Takes no more requests, and lets daemon_run return once the work under way is on disk. */
void daemon_stop(struct daemon *daemon, bool kill_trials);

/* Tells the scheduler and the watchers of a committed change. */
void daemon_announce(struct daemon *daemon, const struct change *change);

/* Runs `work` on libuv's pool, and then `done` on the loop. */
void daemon_offload(struct daemon *daemon, void (*work)(void *context), void (*done)(void *context),
                    void *context);

/* One line in hpsd.log. Any thread may call it. */
PRINTF_LIKE(1)
void daemon_log(const char *format, ...);
