#include "daemon/disk.h"

#include "core/clock.h"
#include "core/memory.h"
#include "daemon/daemon.h"

#include <sched.h>

STAILQ_HEAD(errands, errand);

/* Waking a sleeping thread takes about as long as a commit. So while errands follow each other
 * briskly, both threads stay awake for a moment after each. */
constexpr double brisk_seconds = 1e-3;
constexpr double awake_seconds = 300e-6;

struct disk {
    uv_async_t bell; /* rings on the loop, and keeps it running while errands are out */
    uv_idle_t vigil; /* keeps the loop awake */
    int open_handles;
    double last_submitted, awake_until;
    size_t errands_out;
    struct store *store;
    uv_thread_t thread;
    bool is_failing; /* so that a full disk is logged once */
    _Atomic bool is_brisk;
    _Atomic size_t submitted;

    uv_mutex_t mutex; /* guards what follows */
    uv_cond_t has_work;
    struct errands reads, writes, ended;
    bool is_stopping;
};

static void run_reads(struct disk *disk, struct errands *batch)
{
    struct errand *errand;
    STAILQ_FOREACH (errand, batch, link) {
        errand->succeeded = errand->run(errand->context, disk->store, &errand->error);
        errand->succeeded &= store_check(disk->store, &errand->error);
    }
}

static void run_writes(struct disk *disk, struct errands *batch)
{
    struct errand *errand;
    store_begin(disk->store);
    STAILQ_FOREACH (errand, batch, link) {
        store_begin_step(disk->store);
        errand->succeeded = errand->run(errand->context, disk->store, &errand->error);
        store_end_step(disk->store, errand->succeeded);
    }
    struct error error;
    bool was_failing = disk->is_failing;
    disk->is_failing = !store_commit(disk->store, &error);
    if (disk->is_failing != was_failing)
        daemon_log("%s", was_failing ? "the database can be written again" : error.message);
    if (!disk->is_failing)
        return;
    /* Even a refusal may have rested on what is now undone. */
    STAILQ_FOREACH (errand, batch, link) {
        errand->succeeded = false;
        errand->error = error;
    }
}

/* Takes all of a queue, and runs it with the mutex released. */
static void run_queue(struct disk *disk, struct errands *queue,
                      void (*run)(struct disk *disk, struct errands *batch))
{
    if (STAILQ_EMPTY(queue))
        return;
    struct errands batch = STAILQ_HEAD_INITIALIZER(batch);
    STAILQ_CONCAT(&batch, queue);
    uv_mutex_unlock(&disk->mutex);
    run(disk, &batch);
    uv_mutex_lock(&disk->mutex);
    STAILQ_CONCAT(&disk->ended, &batch);
    uv_mutex_unlock(&disk->mutex);
    uv_async_send(&disk->bell);
    uv_mutex_lock(&disk->mutex);
}

static bool has_errands(const struct disk *disk)
{
    return !STAILQ_EMPTY(&disk->reads) || !STAILQ_EMPTY(&disk->writes);
}

/* Taking the database's locks is the one part of the next write that can be done before it comes.
 */
static void linger(struct disk *disk, bool expects_write)
{
    size_t seen = disk->submitted;
    uv_mutex_unlock(&disk->mutex);
    if (expects_write)
        store_begin(disk->store);
    for (double until = clock_steady() + awake_seconds;
         disk->submitted == seen && clock_steady() < until;)
        sched_yield();
    uv_mutex_lock(&disk->mutex);
    if (!STAILQ_EMPTY(&disk->reads) || STAILQ_EMPTY(&disk->writes))
        store_abandon(disk->store);
}

static void work(void *context)
{
    struct disk *disk = context;
    uv_mutex_lock(&disk->mutex);
    while (!disk->is_stopping) {
        if (!has_errands(disk))
            uv_cond_wait(&disk->has_work, &disk->mutex);
        run_queue(disk, &disk->reads, run_reads);
        bool writes = !STAILQ_EMPTY(&disk->writes);
        run_queue(disk, &disk->writes, run_writes);
        if (disk->is_brisk && !has_errands(disk))
            linger(disk, writes);
    }
    uv_mutex_unlock(&disk->mutex);
}

static void on_vigil(uv_idle_t *vigil)
{
    const struct disk *disk = vigil->data;
    if (clock_steady() < disk->awake_until)
        sched_yield();
    else
        uv_idle_stop(vigil);
}

static void keep_loop_awake(struct disk *disk)
{
    if (!disk->is_brisk)
        return;
    disk->awake_until = clock_steady() + awake_seconds;
    uv_idle_start(&disk->vigil, on_vigil);
}

static void on_bell(uv_async_t *bell)
{
    struct disk *disk = bell->data;
    keep_loop_awake(disk);
    struct errands ended = STAILQ_HEAD_INITIALIZER(ended);
    uv_mutex_lock(&disk->mutex);
    STAILQ_CONCAT(&ended, &disk->ended);
    uv_mutex_unlock(&disk->mutex);

    for (struct errand *errand; (errand = STAILQ_FIRST(&ended));) {
        STAILQ_REMOVE_HEAD(&ended, link);
        if (!--disk->errands_out)
            uv_unref((uv_handle_t *)bell);
        errand->done(errand->context, errand->succeeded ? nullptr : &errand->error);
    }
}

struct disk *disk_start(uv_loop_t *loop, struct store *store)
{
    struct disk *disk = NEW(struct disk, 1);
    disk->store = store;
    STAILQ_INIT(&disk->reads);
    STAILQ_INIT(&disk->writes);
    STAILQ_INIT(&disk->ended);
    if (uv_async_init(loop, &disk->bell, on_bell) || uv_mutex_init(&disk->mutex) ||
        uv_cond_init(&disk->has_work) || uv_thread_create(&disk->thread, work, disk)) {
        daemon_log("cannot start the database's thread");
        abort();
    }
    uv_unref((uv_handle_t *)&disk->bell);
    uv_idle_init(loop, &disk->vigil);
    disk->bell.data = disk->vigil.data = disk;
    disk->open_handles = 2;
    return disk;
}

void disk_submit(struct disk *disk, struct errand *errand)
{
    double now = clock_steady();
    disk->is_brisk = now - disk->last_submitted < brisk_seconds;
    disk->last_submitted = now;
    disk->errands_out++;
    uv_ref((uv_handle_t *)&disk->bell);
    uv_mutex_lock(&disk->mutex);
    STAILQ_INSERT_TAIL(errand->writes ? &disk->writes : &disk->reads, errand, link);
    uv_mutex_unlock(&disk->mutex);
    uv_cond_signal(&disk->has_work);
    disk->submitted++;
    keep_loop_awake(disk);
}

static void on_closed(uv_handle_t *handle)
{
    struct disk *disk = handle->data;
    if (!--disk->open_handles)
        free(disk);
}

void disk_stop(struct disk *disk)
{
    uv_mutex_lock(&disk->mutex);
    disk->is_stopping = true;
    uv_cond_signal(&disk->has_work);
    uv_mutex_unlock(&disk->mutex);
    uv_thread_join(&disk->thread);
    uv_cond_destroy(&disk->has_work);
    uv_mutex_destroy(&disk->mutex);
    uv_close((uv_handle_t *)&disk->bell, on_closed);
    uv_close((uv_handle_t *)&disk->vigil, on_closed);
}
