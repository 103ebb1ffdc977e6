#include "client/rehearsal.h"

#include "client/client.h"
#include "client/format.h"
#include "client/listing.h"
#include "core/lines.h"
#include "core/output.h"

#include <math.h>
#include <string.h>

/* Of a long log, the reports at each end are shown. */
enum { REPORTS_AT_EACH_END = 5 };

struct reading {
    struct output *output;
    json_t *reports;
    size_t line_number;
    bool is_ambiguous;
    struct error *error;
};

static json_t *report_to_json(const struct report *report)
{
    return json_pack("{sosOso}", "step", json_finite(report->step), "metrics", report->metrics,
                     "line", json_lossy(report->line));
}

static void take_report(void *context, const struct report *report)
{
    struct reading *reading = context;
    json_array_append_new(reading->reports, report_to_json(report));
}

static void take_line(void *context, const char *line)
{
    struct reading *reading = context;
    reading->line_number += !reading->is_ambiguous;
    if (!reading->is_ambiguous)
        reading->is_ambiguous = !output_read(reading->output, line, reading->error);
}

static bool feed_file(const char *path, struct reading *reading, struct error *error)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
    struct lines lines = {.deliver = take_line, .context = reading};
    char piece[BUFSIZ];
    for (size_t length; file && (length = fread(piece, 1, sizeof piece, file));)
        lines_feed(&lines, piece, length);
    lines_finish(&lines);
    bool is_read = file && !ferror(file);
    if (!is_read) {
        fail_errno(error, "cannot read %s", path);
        error->kind = ERROR_INVALID;
    }
    if (file)
        fclose(file);
    return is_read && !reading->is_ambiguous;
}

bool rehearsal_read(const struct spec *spec, const char *path, json_t *findings,
                    struct error *error)
{
    struct reading reading = {.reports = json_array(), .error = error};
    json_object_set_new(findings, "reports", reading.reports);
    reading.output = output_create(&spec->goals, take_report, &reading);
    bool is_read = feed_file(path, &reading, error);
    struct report result = output_finish(reading.output);
    const char *missing = goals_missing(&spec->goals, result.metrics, true);
    if (!missing)
        json_object_set_new(findings, "result", report_to_json(&result));
    report_clear(&result);
    output_destroy(reading.output);
    if (reading.is_ambiguous) {
        fail_within(error, "%s:%zu: a trial would fail here", path, reading.line_number);
        error->kind = ERROR_FAILED;
    }
    return is_read &&
           (!missing || fail_as(error, ERROR_FAILED,
                                "%s: a trial would fail: it ends with no finite value for \"%s\". "
                                "Print a line such as \"%s=0.5\", or set objective.pattern",
                                path, missing, missing));
}

static void list_report(struct listing *listing, const struct goals *goals, const json_t *report)
{
    const json_t *metrics = json_object_get(report, "metrics");
    listing_add(listing, STYLE_PLAIN, "%g", number_at(report, "step"));
    for (size_t i = 0; i < goals->objective_count; i++)
        listing_add_value(listing, STYLE_PLAIN,
                          json_object_get(metrics, goals->objectives[i].metric));
    const char *line = string_at(report, "line");
    listing_add(listing, STYLE_DIM, "%s", line ? line : "");
}

static void warn_of_unsound_steps(const struct spec *spec, const json_t *reports)
{
    double previous = NAN;
    for (size_t i = 0; i < json_array_size(reports); i++) {
        double step = number_at(json_array_get(reports, i), "step");
        struct error fault;
        if (!report_step_is_sound(step, previous, (int64_t)i + 1, spec->max_steps, &fault)) {
            say("Warning: pruning would be switched off, since this run %s\n", fault.message);
            return;
        }
        previous = step;
    }
}

void rehearsal_print(const struct spec *spec, const json_t *findings)
{
    const json_t *reports = json_object_get(findings, "reports");
    const json_t *result = json_object_get(findings, "result");
    size_t count = json_array_size(reports);
    show("\nThe log has %zu report%s:\n\n", count, plural((json_int_t)count));
    struct listing *listing = listing_create(terminal_of(stdout));
    listing_add_column(listing, "step");
    for (size_t i = 0; i < spec->goals.objective_count; i++)
        listing_add_column(listing, spec->goals.objectives[i].metric);
    listing_add_column(listing, "read from");
    for (size_t i = 0; i < count; i++)
        if (i < REPORTS_AT_EACH_END || i + REPORTS_AT_EACH_END >= count)
            list_report(listing, &spec->goals, json_array_get(reports, i));
    listing_print(listing);
    listing_destroy(listing);
    show("\nThe trial's result would be that of step %g:\n", number_at(result, "step"));
    print_members(json_object_get(result, "metrics"), "  ");
    if (spec_prunes(spec))
        warn_of_unsound_steps(spec, reports);
}
