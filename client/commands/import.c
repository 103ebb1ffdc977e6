/* The whole file is checked before anything is sent, so a bad row adds nothing. Trials that the
 * study has already are left out, so an import can be repeated, also after it was cut short. */
#include "client/client.h"
#include "client/format.h"
#include "client/known.h"
#include "client/sheet.h"
#include "client/terminal.h"
#include "client/two_headers.h"

/* Even with all its text escaped, a request stays well below the daemon's limit. */
enum { BATCH_BYTES = 1 << 20 };

struct import {
    struct client *client;
    const struct spec *spec;
    struct known *known;
    json_t *batch;
    size_t batch_bytes;
    bool awaits_reply; /* the daemon records one batch while we read the next */
    json_int_t added, repeated, unfinished;
};

static bool has_number(const struct table *table, size_t row)
{
    for (size_t column = 0; column < table->columns; column++)
        if (cell_read(table_cell(table, row, column), '.', &(double){0}) == CELL_NUMBER)
            return true;
    return false;
}

static bool check_rows(struct sheet *sheet, const struct table *table, struct error *error)
{
    for (size_t row = 0; row < table->rows; row++) {
        if (sheet_is_summary(sheet, row))
            continue;
        AUTO_JSON json_t *trial = sheet_read_row(sheet, row, error);
        if (trial)
            continue;
        if (row == 0 && !has_number(table, row))
            fail(error, "%s; if this line holds units or notes, remove it", error->message);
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
        if (sheet_is_summary(sheet, row))
            continue;
        AUTO_JSON json_t *trial = sheet_read_row(sheet, row, error);
        if (json_is_null(trial))
            import->unfinished++;
        else if (known_take(import->known, trial, sheet_row_trial(sheet)))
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
    bool is_done = sheet && check_rows(sheet, table, error)
                       ? known_fetch(import->known, import->client, error) &&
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
    const char *path = input_path(client->arguments.operands[1]);
    struct spec *spec = client_spec(client, nullptr, error);
    if (!spec)
        return false;
    AUTO_JSON json_t *batch = json_array();
    struct import import = {
        .client = client, .spec = spec, .known = known_create(spec), .batch = batch};
    struct table *table = two_headers_read(path, spec->space, error);
    if (!table)
        error->kind = ERROR_INVALID;
    bool is_done = table && import_table(&import, table, path, error);
    if (is_done && table->left_out)
        say("Skipped %zu line%s of titles, units, totals or notes\n", table->left_out,
            plural((json_int_t)table->left_out));
    if (is_done)
        summarize(&import, client);
    known_destroy(import.known);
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
