/* trial.log: the store says where the log is, and the pool reads it. */
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/supervisor/log.h"

#include <string.h>

enum { LONGEST_PIECE = 256 << 10 };

struct reading {
    struct call *call;
    struct errand errand;
    int64_t offset;
    struct trial *trial;
    char *result;
};

static bool find_trial(void *context, struct store *store, struct error *error)
{
    struct reading *reading = context;
    struct query query = {.store = store, .study = reading->call->study->record.id};
    reading->trial = query_trial(&query, &(struct fields){reading->call->params.object, "", error});
    return reading->trial;
}

static void read_log(void *context)
{
    struct reading *reading = context;
    const struct trial *trial = reading->trial;
    struct log_piece piece = {.is_last = true};
    if (trial->folder) {
        AUTO_FREE char *folder =
            xasprintf("%s/%s", reading->call->daemon->settings->folder, trial->folder);
        log_read(folder, reading->offset, LONGEST_PIECE, &piece);
    }
    AUTO_JSON json_t *result =
        json_pack("{sosIsIsbso}", "text", json_lossy_bytes(piece.text.bytes, piece.text.length),
                  "offset", (json_int_t)piece.next, "skipped", (json_int_t)piece.skipped, "done",
                  piece.is_last && trial_is_finished(trial->state), "attempt",
                  json_lossy(trial->folder ? basename(trial->folder) : nullptr));
    reading->result = json_text(result);
    text_clear(&piece.text);
}

static void discard(struct reading *reading)
{
    trial_destroy(reading->trial);
    free(reading->result);
    free(reading);
}

static void after_reading(void *context)
{
    struct reading *reading = context;
    call_reply_text(reading->call, reading->result);
    discard(reading);
}

static void after_finding(void *context, const struct error *error)
{
    struct reading *reading = context;
    if (!error) {
        daemon_offload(reading->call->daemon, read_log, after_reading, reading);
        return;
    }
    call_fail(reading->call, error);
    discard(reading);
}

bool api_trial_log(struct call *call)
{
    int64_t offset = 0;
    if (!field_integer(&call->params, "offset", -LARGEST_INTEGER, LARGEST_INTEGER, &offset))
        return false;
    struct reading *reading = NEW(struct reading, 1);
    *reading = (struct reading){.call = call, .offset = offset};
    reading->errand = (struct errand){.run = find_trial, .done = after_finding, .context = reading};
    disk_submit(call->daemon->disk, &reading->errand);
    return true;
}
