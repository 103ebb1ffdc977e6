/* The methods that concern the daemon itself. */
#include "core/clock.h"
#include "daemon/api/methods.h"
#include "daemon/run/scheduler.h"

#include <unistd.h>

static json_t *view_share(int64_t total, int64_t used)
{
    return json_pack("{sIsI}", "total", (json_int_t)total, "used", (json_int_t)used);
}

bool api_daemon_status(struct call *call)
{
    const struct daemon *daemon = call->daemon;
    const struct settings *settings = daemon->settings;
    struct usage usage = scheduler_usage(daemon->scheduler);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    json_int_t studies = 0, running = 0;
    const struct study *study;
    TAILQ_FOREACH (study, &daemon->studies, link) {
        studies += study->progress.state != STUDY_DELETED;
        running += study->progress.counts[TRIAL_RUNNING];
    }
    call_reply(call, json_pack("{ss si so so sf so so sI sI}",                           //
                               "version", HPS_VERSION,                                   //
                               "pid", getpid(),                                          //
                               "host", json_lossy(host),                                 //
                               "dir", json_lossy(settings->folder),                      //
                               "seconds", clock_round(clock_steady() - daemon->started), //
                               "cpus", view_share(settings->cpus, usage.cpus),           //
                               "gpus",
                               view_share((int64_t)json_array_size(settings->gpus), usage.gpus), //
                               "studies", studies,                                               //
                               "running", running));
    return true;
}

char *api_daemon_backup(const struct query *query, const struct fields *params)
{
    const char *path = nullptr;
    if (!field_required(params, "path") || !field_string(params, "path", &path))
        return nullptr;
    if (*path != '/') {
        field_fail(params, "path", "expected a full path, got %s", path);
        return nullptr;
    }
    return store_backup(query->store, path, params->error) ? json_text(params->object) : nullptr;
}

bool api_daemon_stop(struct call *call)
{
    struct daemon *daemon = call->daemon;
    bool kill_trials = false;
    if (!field_bool(&call->params, "kill_trials", &kill_trials))
        return false;
    call_reply(call, json_object());
    daemon_stop(daemon, kill_trials);
    return true;
}
