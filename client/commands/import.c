/* The whole file is read before anything is sent, so a bad row adds nothing. Trials that the study
 * has already are left out, so an import can be repeated, also after it was cut short. */
#include "client/client.h"
#include "client/format.h"
#include "client/sheet.h"
#include "client/terminal.h"
#include "core/memory.h"

#include <math.h>

/* Keeps a request well below the daemon's limit. */
enum { MOST_BATCH_BYTES = 1 << 20 };

struct import {
    const struct spec *spec;
    json_t *known;   /* how often each trial of the study is there, by its fingerprint */
    json_t *batches; /* lists of trials */
    json_t *batch;   /* the last of them */
    size_t batch_bytes;
    json_int_t added, repeated, unfinished;
};

static char *fingerprint(const struct spec *spec, const json_t *trial)
{
    struct text text = {0};
    const json_t *params = json_object_get(trial, "params");
    for (size_t i = 0; i < spec->space->count; i++) {
        text_add_value(&text, json_object_get(params, spec->space->names[i]));
        text_add_string(&text, "\n");
    }
    for (size_t i = 0; i < spec->goals.objective_count && !string_at(trial, "error"); i++) {
        double loss = goals_loss(&spec->goals, i, json_object_get(trial, "metrics"));
        if (!isnan(loss))
            text_printf(&text, "%a", loss);
    }
    return text_take(&text);
}

/* Changes how often a trial is known, and returns how often it was. */
static json_int_t tally(struct import *import, const char *key, int change)
{
    json_int_t before = integer_at(import->known, key);
    if (before + change >= 0)
        json_object_set_new(import->known, key, json_integer(before + change));
    return before;
}

static bool learn_known(struct import *import, struct client *client, struct error *error)
{
    AUTO_JSON json_t *query = json_object();
    for (;;) {
        AUTO_JSON json_t *page = client_next_page(client, query, error);
        for (size_t i = 0; i < json_array_size(page); i++) {
            AUTO_FREE char *key = fingerprint(import->spec, json_array_get(page, i));
            tally(import, key, +1);
        }
        if (!json_array_size(page))
            return page;
    }
}

static void take(struct import *import, json_t *trial)
{
    AUTO_FREE char *key = fingerprint(import->spec, trial);
    if (tally(import, key, -1)) {
        import->repeated++;
        return;
    }
    if (!import->added++ || import->batch_bytes > MOST_BATCH_BYTES) {
        import->batch = json_array();
        json_array_append_new(import->batches, import->batch);
        import->batch_bytes = 0;
    }
    json_array_append(import->batch, trial);
    import->batch_bytes += json_dumpb(trial, NULL, 0, JSON_COMPACT);
}

static bool read_rows(struct import *import, const struct table *table, struct error *error)
{
    struct sheet *sheet = sheet_create(import->spec, table, error);
    bool is_read = sheet;
    for (size_t row = 0; is_read && row < table->rows; row++) {
        AUTO_JSON json_t *trial = sheet_read_row(sheet, row, error);
        is_read = trial || fail_within(error, "line %zu", table_line(table, row));
        import->unfinished += json_is_null(trial);
        if (json_is_object(trial))
            take(import, trial);
    }
    sheet_destroy(sheet);
    return is_read;
}

static bool read_file(struct import *import, const char *path, struct error *error)
{
    struct table *table = table_read(path, error);
    bool is_read = table && (read_rows(import, table, error) || fail_within(error, "%s", path));
    table_destroy(table);
    if (!is_read)
        error->kind = ERROR_INVALID;
    return is_read;
}

static bool send_batches(const struct import *import, struct client *client, struct error *error)
{
    for (size_t i = 0; i < json_array_size(import->batches); i++) {
        AUTO_JSON json_t *result = client_call_study(
            client, "trial.add", json_pack("{sO}", "trials", json_array_get(import->batches, i)),
            error);
        if (!result)
            return false;
    }
    return true;
}

static void summarize(const struct import *import, const struct client *client)
{
    AUTO_JSON json_t *summary = json_pack("{sIsIsI}", "added", import->added, "repeated",
                                          import->repeated, "unfinished", import->unfinished);
    if (client_printed_json(client, summary))
        return;
    show("Added %lld trial%s to %s\n", import->added, plural(import->added), client->study);
    if (import->repeated)
        show("Left out %lld that it has already\n", import->repeated);
    if (import->unfinished)
        show("Left out %lld that did not finish\n", import->unfinished);
}

static bool run(struct client *client, struct error *error)
{
    struct spec *spec = client_spec(client, NULL, error);
    AUTO_JSON json_t *known = json_object();
    AUTO_JSON json_t *batches = json_array();
    struct import import = {.spec = spec, .known = known, .batches = batches};
    bool is_done = spec && learn_known(&import, client, error) &&
                   read_file(&import, client->arguments.operands[1], error) &&
                   send_batches(&import, client, error);
    if (is_done)
        summarize(&import, client);
    spec_release(spec);
    return is_done;
}

const struct subcommand subcommand_import = {
    .name = "import",
    .operands = "STUDY FILE",
    .least = 2,
    .most = 2,
    .summary = "Add past results from a CSV file: ours, Optuna's or your own",
    .examples = "hpsctl import fashion old.csv    # from study.trials_dataframe().to_csv()",
    .run = run,
};
