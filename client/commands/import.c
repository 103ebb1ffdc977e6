/* The whole file is checked before anything is sent, so a bad row adds nothing. Trials that the
 * study has already are left out, so an import can be repeated, also after it was cut short. */
#include "client/client.h"
#include "client/format.h"
#include "client/pages.h"
#include "client/sheet.h"
#include "client/terminal.h"
#include "core/hash.h"
#include "core/memory.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Even with all its text escaped, a request stays well below the daemon's limit. */
enum { BATCH_BYTES = 1 << 20 };

struct import {
    struct client *client;
    const struct spec *spec;
    double *point;
    json_t *known; /* how often each trial of the study is there, by its fingerprint */
    json_t *batch;
    size_t batch_bytes;
    bool awaits_reply; /* the daemon records one batch while we read the next */
    json_int_t added, repeated, unfinished;
};

static uint64_t fingerprint(const struct import *import, const json_t *trial)
{
    const struct spec *spec = import->spec;
    space_place(spec->space, json_object_get(trial, "params"), import->point);
    uint64_t hash = space_hash(spec->space, import->point), bits;
    for (size_t i = 0; i < spec->goals.objective_count && !string_at(trial, "error"); i++) {
        double loss = goals_loss(&spec->goals, i, json_object_get(trial, "metrics"));
        memcpy(&bits, &loss, sizeof bits);
        hash = isnan(loss) ? hash : hash_mix(hash, bits);
    }
    return hash;
}

/* Changes how often a trial is known, and returns how often it was. */
static json_int_t tally(struct import *import, const json_t *trial, int change)
{
    char key[2 * sizeof(uint64_t) + 1];
    snprintf(key, sizeof key, "%" PRIx64, fingerprint(import, trial));
    json_int_t before = integer_at(import->known, key);
    if (before + change >= 0)
        json_object_set_new(import->known, key, json_integer(before + change));
    return before;
}

static void learn_known(void *import, json_t *page)
{
    size_t index;
    json_t *trial;
    json_array_foreach (page, index, trial)
        if (fnmatch("@(complete|pruned|failed)", string_at(trial, "state"), FNM_EXTMATCH) == 0)
            tally(import, trial, +1);
}

static bool check_rows(struct sheet *sheet, const struct table *table, struct error *error)
{
    for (size_t row = 0; row < table->rows; row++) {
        AUTO_JSON json_t *trial = sheet_read_row(sheet, row, error);
        if (!trial)
            return fail_within(error, "line %zu", table_line(table, row));
    }
    return true;
}

static bool await_reply(struct import *import, struct error *error)
{
    if (!import->awaits_reply)
        return true;
    import->awaits_reply = false;
    AUTO_JSON json_t *result = client_reply(import->client, error);
    import->added += integer_at(result, "added");
    return result;
}

static bool send_batch(struct import *import, struct error *error)
{
    import->batch_bytes = 0;
    if (!json_array_size(import->batch))
        return true;
    if (!await_reply(import, error))
        return false;
    json_t *params = json_pack("{sOsb}", "trials", import->batch, "as_is", true);
    import->awaits_reply =
        client_send(import->client, "trial.add", client_add_study(import->client, params), error);
    json_array_clear(import->batch);
    return import->awaits_reply;
}

static bool send_rows(struct import *import, struct sheet *sheet, const struct table *table,
                      struct error *error)
{
    for (size_t row = 0; row < table->rows; row++) {
        AUTO_JSON json_t *trial = sheet_read_row(sheet, row, error);
        if (json_is_null(trial))
            import->unfinished++;
        else if (json_object_size(import->known) && tally(import, trial, -1))
            import->repeated++;
        else
            json_array_append(import->batch, trial);
        import->batch_bytes += sheet_row_size(sheet);
        if (import->batch_bytes >= BATCH_BYTES && !send_batch(import, error))
            return false;
    }
    return send_batch(import, error) && await_reply(import, error);
}

static bool import_table(struct import *import, const struct table *table, const char *path,
                         struct error *error)
{
    struct sheet *sheet = sheet_create(import->spec, table, error);
    AUTO_JSON json_t *query = pages_query("state params metrics error");
    bool is_done = sheet && check_rows(sheet, table, error)
                       ? pages_each(import->client, query, learn_known, import, error) &&
                             send_rows(import, sheet, table, error)
                       : fail_within(error, "%s", path);
    if (is_done)
        sheet_say_remarks(sheet);
    sheet_destroy(sheet);
    return is_done;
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
    const char *path = client->arguments.operands[1];
    struct spec *spec = client_spec(client, NULL, error);
    if (!spec)
        return false;
    AUTO_JSON json_t *known = json_object();
    AUTO_JSON json_t *batch = json_array();
    AUTO_FREE double *point = NEW(double, spec->space->count);
    struct import import = {
        .client = client, .spec = spec, .point = point, .known = known, .batch = batch};
    struct table *table = table_read(path, error);
    if (!table)
        error->kind = ERROR_INVALID;
    bool is_done = table && import_table(&import, table, path, error);
    if (is_done && table->left_out)
        say("Skipped %zu line%s of titles, totals or notes\n", table->left_out,
            plural((json_int_t)table->left_out));
    if (is_done)
        summarize(&import, client);
    table_destroy(table);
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
