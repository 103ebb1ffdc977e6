#include "daemon/daemon.h"

#include "core/clock.h"
#include "core/memory.h"
#include "core/rpc.h"
#include "daemon/api/server.h"
#include "daemon/api/watch.h"
#include "daemon/folder.h"
#include "daemon/run/scheduler.h"
#include "daemon/study/change.h"
#include "daemon/study/salvage.h"
#include "daemon/study/upkeep.h"

#include <ctype.h>
#include <stdarg.h>
#include <unistd.h>

void daemon_log(const char *format, ...)
{
    char when[32], message[2048];
    strftime(when, sizeof when, "%FT%TZ", gmtime_r(&(time_t){time(nullptr)}, &(struct tm){}));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++)
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
    fprintf(stderr, "%s %s\n", when, message);
}

struct offload {
    uv_work_t request;
    void (*work)(void *context), (*done)(void *context);
    void *context;
};

static void run_offload(uv_work_t *request)
{
    struct offload *offload = (struct offload *)request;
    offload->work(offload->context);
}

static void end_offload(uv_work_t *request, int status)
{
    AUTO_FREE struct offload *offload = (struct offload *)request;
    offload->done(offload->context);
}

void daemon_offload(struct daemon *daemon, void (*work)(void *context), void (*done)(void *context),
                    void *context)
{
    struct offload *offload = NEW(struct offload, 1);
    *offload = (struct offload){.work = work, .done = done, .context = context};
    uv_queue_work(&daemon->loop, &offload->request, run_offload, end_offload);
}

void daemon_announce(struct daemon *daemon, const struct change *change)
{
    watch_announce(daemon->server, change);
    scheduler_notice(daemon->scheduler, change->study);
}

void daemon_stop(struct daemon *daemon, bool kill_trials)
{
    if (kill_trials)
        scheduler_interrupt_all(daemon->scheduler);
    if (daemon->is_stopping)
        return;
    daemon->is_stopping = true;
    server_stop(daemon->server);
    struct study *study;
    TAILQ_FOREACH (study, &daemon->studies, link)
        if (study->progress.state == STUDY_RUNNING)
            upkeep_run(study);
}

static void on_stop_signal(uv_signal_t *handle, int number)
{
    daemon_stop(handle->loop->data, false);
}

static void catch_stop_signals(struct daemon *daemon)
{
    static const int numbers[COUNT(daemon->stop_signals)] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        uv_signal_init(&daemon->loop, &daemon->stop_signals[i]);
        uv_signal_start(&daemon->stop_signals[i], on_stop_signal, numbers[i]);
        uv_unref((uv_handle_t *)&daemon->stop_signals[i]);
    }
}

static void load_study(struct daemon *daemon, struct store *store, struct study_record *record)
{
    struct spec *spec = salvage_spec(record->spec);
    struct progress progress;
    struct trials unfinished = {};
    store_load_progress(store, record->id, &progress);
    store_unfinished(store, record->id, &unfinished);
    if (spec->refusal && progress.state == STUDY_RUNNING) {
        progress.state = STUDY_PAUSED;
        store_save_progress(store, record->id, &progress);
    }
    struct study *study = study_register(daemon, record, spec, &progress);
    for (size_t i = 0; i < unfinished.count; i++)
        live_track(&study->live, spec->space, unfinished.items[i]);
    trials_clear(&unfinished);
}

static bool load_studies(struct daemon *daemon, struct store *store, struct error *error)
{
    struct study_record record = {};
    for (int64_t id = 0; store_next_study(store, id, &record);) {
        id = record.id;
        load_study(daemon, store, &record);
    }
    return store_check(store, error);
}

static void serve(struct daemon *daemon, struct store *store,
                  void (*ready)(const struct settings *settings))
{
    catch_stop_signals(daemon);
    lookout_start(&daemon->database_lookout, daemon, DATABASE_FILE);
    lookout_start(&daemon->lock_lookout, daemon, LOCK_FILE);
    ready(daemon->settings);
    daemon->disk = disk_start(&daemon->loop, store);
    struct study *study;
    TAILQ_FOREACH (study, &daemon->studies, link) {
        upkeep_plan(study);
        scheduler_notice(daemon->scheduler, study);
    }
    daemon_log("hpsd " HPS_VERSION " started as process %d", getpid());
    /* Only the listening socket and work under way keep the loop running. */
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    daemon_log("stopped");
    disk_stop(daemon->disk);
    lookout_stop(&daemon->database_lookout);
    lookout_stop(&daemon->lock_lookout);
    for (size_t i = 0; i < COUNT(daemon->stop_signals); i++)
        uv_close((uv_handle_t *)&daemon->stop_signals[i], nullptr);
}

bool daemon_run(const struct settings *settings, void (*ready)(const struct settings *settings),
                struct error *error)
{
    int lock = folder_lock(settings->folder, error);
    if (lock < 0)
        return false;
    struct daemon daemon = {.settings = settings, .started = clock_steady()};
    uv_loop_init(&daemon.loop);
    daemon.loop.data = &daemon;
    TAILQ_INIT(&daemon.studies);
    daemon.scheduler = scheduler_create(&daemon);

    AUTO_FREE char *path = xasprintf("%s/" DATABASE_FILE, settings->folder);
    struct store *store = store_open(path, error);
    bool started = store && load_studies(&daemon, store, error) &&
                   scheduler_adopt(daemon.scheduler, store, error) &&
                   (daemon.server = server_start(&daemon, error));
    if (started)
        serve(&daemon, store, ready);

    store_close(store);
    folder_unlock(lock);
    server_destroy(daemon.server);
    scheduler_destroy(daemon.scheduler);
    while (!TAILQ_EMPTY(&daemon.studies))
        study_unregister(TAILQ_FIRST(&daemon.studies));
    uv_run(&daemon.loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&daemon.loop) < 0)
        daemon_log("a handle was left open");
    return started;
}
