#include "daemon/study/study.h"

#include "core/clock.h"
#include "core/memory.h"
#include "core/suggest.h"
#include "daemon/folder.h"
#include "daemon/study/proposer.h"
#include "daemon/study/pruning.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct study *)a)->record.name, ((const struct study *)b)->record.name);
}

struct study *study_register(struct daemon *daemon, struct study_record *record, struct spec *spec,
                             const struct progress *progress)
{
    struct study *study = NEW(struct study, 1);
    *study = (struct study){
        .daemon = daemon,
        .references = 1,
        .record = *record,
        /* The id alone could be that of a study in a database that was moved away. */
        .folder = xasprintf(TRIALS_FOLDER "/%" PRId64 "-%.0f", record->id, 1000 * record->created),
        .spec = spec,
        .progress = *progress,
        .changed = clock_steady(),
    };
    *record = (struct study_record){};
    TAILQ_INIT(&study->waiting);
    TAILQ_INIT(&study->committing);
    uv_timer_init(&daemon->loop, &study->alarm);
    uv_unref((uv_handle_t *)&study->alarm);
    study->alarm.data = study;
    TAILQ_INSERT_TAIL(&daemon->studies, study, link);
    if (study->record.name)
        tsearch(study, &daemon->studies_by_name, by_name);
    return study;
}

void study_forget_name(struct study *study)
{
    if (study->record.name && study_find(study->daemon, study->record.name, nullptr) == study)
        tdelete(study, &study->daemon->studies_by_name, by_name);
}

void study_unregister(struct study *study)
{
    study_forget_name(study);
    TAILQ_REMOVE(&study->daemon->studies, study, link);
    study_release(study);
}

struct study *study_retain(struct study *study)
{
    study->references++;
    return study;
}

static void destroy(uv_handle_t *alarm)
{
    struct study *study = alarm->data;
    proposer_destroy(study->proposer);
    pruning_destroy(study->pruning);
    live_clear(&study->live);
    spec_release(study->spec);
    study_record_clear(&study->record);
    free(study->folder);
    free(study->obstacle);
    free(study);
}

void study_release(struct study *study)
{
    if (study && !--study->references)
        uv_close((uv_handle_t *)&study->alarm, destroy);
}

static void fail_no_study(struct daemon *daemon, const char *name, struct error *error)
{
    AUTO_FREE const char **names = nullptr;
    size_t count = 0, capacity = 0;
    struct study *study;
    TAILQ_FOREACH (study, &daemon->studies, link) {
        RESERVE(names, capacity, count + 1);
        if (study->progress.state != STUDY_DELETED)
            names[count++] = study->record.name;
    }
    fail_unknown(error, "study", name, names, count);
    error->kind = ERROR_NOT_FOUND;
}

struct study *study_find(struct daemon *daemon, const char *name, struct error *error)
{
    struct study key;
    key.record.name = (char *)name;
    struct study **found = tfind(&key, &daemon->studies_by_name, by_name);
    if (!found && error)
        fail_no_study(daemon, name, error);
    return found ? *found : nullptr;
}

struct progress study_progress(const struct study *study)
{
    struct progress progress = study->progress;
    if (progress.state == STUDY_RUNNING)
        progress.seconds += clock_steady() - study->changed;
    return progress;
}

void study_set_obstacle(struct study *study, const char *obstacle)
{
    if (obstacle && (!study->obstacle || strcmp(obstacle, study->obstacle) != 0))
        daemon_log("study %s waits: %s", study->record.name, obstacle);
    free(study->obstacle);
    study->obstacle = xstrdup(obstacle);
}
