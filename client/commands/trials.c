/* Trials are printed a page at a time, so the first page settles the columns. In CSV, whatever a
 * later trial has besides goes into a last column, "other", so that nothing is lost. */
#include "client/cell.h"
#include "client/client.h"
#include "client/columns.h"
#include "client/pages.h"
#include "client/state.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <string.h>

struct printer {
    const struct layout *layout;
    struct spec *spec;
    struct columns columns;
    struct listing *listing;
    const char *state; /* the only one to list, or nullptr */
    bool has_begun, has_other;
    size_t count; /* of trials so far */
};

struct layout {
    void (*begin)(struct printer *printer, const json_t *page);
    void (*print)(struct printer *printer, const json_t *page);
    void (*end)(struct printer *printer);
};

static void begin_table(struct printer *printer, const json_t *page)
{
    printer->columns = columns_choose(printer->spec, page, DETAIL_USUAL);
    printer->listing = columns_listing(&printer->columns, terminal_of(stdout));
}

static void print_table(struct printer *printer, const json_t *page)
{
    columns_list(&printer->columns, page, printer->listing);
    listing_print(printer->listing);
}

static void end_table(struct printer *printer)
{
    listing_mention_hidden(printer->listing);
}

static void begin_csv(struct printer *printer, const json_t *page)
{
    printer->columns = columns_choose(printer->spec, page, DETAIL_ALL);
    printer->has_other = json_array_size(page) == PAGE_SIZE;
    AUTO_TEXT struct text header = {};
    for (size_t i = 0; i < printer->columns.count; i++) {
        AUTO_JSON json_t *title = json_string(printer->columns.items[i].title);
        text_add_string(&header, i ? "," : "");
        text_add_cell(&header, title);
    }
    printf("%s%s\n", header.bytes, printer->has_other ? ",other" : "");
}

static void print_csv(struct printer *printer, const json_t *page)
{
    AUTO_TEXT struct text rows = {};
    text_add_string(&rows, "");
    size_t index;
    json_t *trial;
    json_array_foreach (page, index, trial) {
        for (size_t i = 0; i < printer->columns.count; i++) {
            text_add_string(&rows, i ? "," : "");
            text_add_cell(&rows, column_value(&printer->columns.items[i], trial));
        }
        if (printer->has_other) {
            AUTO_JSON json_t *leftovers = columns_leftovers(&printer->columns, trial);
            text_add_string(&rows, ",");
            text_add_cell(&rows, leftovers);
        }
        text_add_string(&rows, "\n");
    }
    fputs(rows.bytes, stdout);
}

static void begin_json(struct printer *printer, const json_t *page)
{
    fputs("{\"trials\":[", stdout);
}

static void print_json_rows(struct printer *printer, const json_t *page)
{
    for (size_t i = 0; i < json_array_size(page); i++) {
        fputs(printer->count + i ? ",\n" : "\n", stdout);
        print_json(json_array_get(page, i));
    }
}

static void end_json(struct printer *printer)
{
    puts("\n]}");
}

static const struct layout table = {begin_table, print_table, end_table},
                           csv = {begin_csv, print_csv, nullptr},
                           json = {begin_json, print_json_rows, end_json};

/* The daemon counts infeasible trials as complete, so the two are told apart here. */
static json_t *trials_in_state(json_t *page, const char *state)
{
    json_t *chosen = json_array(), *trial;
    size_t index;
    json_array_foreach (page, index, trial)
        if (!state || strcmp(shown_state(trial), state) == 0)
            json_array_append(chosen, trial);
    return chosen;
}

static bool ask_for_state(json_t *query, const char *state, struct error *error)
{
    static const char *const states[] = {"queued", "running", "complete", "infeasible",
                                         "pruned", "failed",  "cancelled"};
    if (name_index(state, states, COUNT(states)) < 0)
        return fail_unknown(error, "state", state, states, COUNT(states));
    json_object_set_new(query, "state",
                        json_string(strcmp(state, "infeasible") == 0 ? "complete" : state));
    return true;
}

static void take_page(void *context, json_t *page)
{
    struct printer *printer = context;
    if (!printer->has_begun)
        printer->layout->begin(printer, page);
    printer->has_begun = true;
    AUTO_JSON json_t *chosen = trials_in_state(page, printer->state);
    /* A table takes its widths from the first rows that it prints. */
    if (json_array_size(chosen) || !json_array_size(page))
        printer->layout->print(printer, chosen);
    printer->count += json_array_size(chosen);
    if (!json_array_size(page) && printer->layout->end)
        printer->layout->end(printer);
}

static bool run(struct client *client, struct error *error)
{
    const char *state = arguments_option(&client->arguments, "state");
    bool wants_csv = arguments_option(&client->arguments, "csv"),
         wants_json = client->arguments.json;
    if (wants_csv && wants_json)
        return fail(error, "give either --csv or --json, not both");
    AUTO_JSON json_t *query = wants_json ? json_object() : pages_query(COLUMN_FIELDS);
    if (state && !ask_for_state(query, state, error))
        return false;
    struct printer printer = {.layout = wants_csv    ? &csv
                                        : wants_json ? &json
                                                     : &table,
                              .state = state,
                              .spec = client_spec(client, nullptr, error)};
    bool printed = printer.spec && pages_each(client, query, take_page, &printer, error);
    listing_destroy(printer.listing);
    columns_clear(&printer.columns);
    spec_release(printer.spec);
    return printed;
}

const struct subcommand subcommand_trials = {
    .name = "trials",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "List a study's trials",
    .examples = "hpsctl trials fashion --state failed\n"
                "hpsctl trials fashion --csv > fashion.csv",
    .options = {{"csv", 0, nullptr, "print CSV, with every metric"},
                {"state", 0, "STATE",
                 "only queued, running, complete, infeasible, pruned, failed or cancelled"}},
    .run = run,
};
