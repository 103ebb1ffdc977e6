#include "core/output.h"

#include "core/memory.h"
#include "core/mention.h"
#include "core/pattern.h"

#include <math.h>
#include <string.h>

enum { MOST_EXTRA_METRICS = 64, LONGEST_EXTRA_NAME = 200, LONGEST_QUOTE = 500 };

static const char *const complaints[] = {
    [MENTION_TWICE] = "stands twice on one line; name the metric more fully, or give a \"pattern\"",
    [MENTION_UNCLEAR] = "is not followed by one plain number; print it as one, such as 1234.5, or "
                        "give a \"pattern\"",
    [MENTION_CUT] = "is a longer number than the \"pattern\" takes; print it plainly, or widen the "
                    "group, as to ([-+.0-9eE]+)",
};

/* A metric to look for. */
struct wanted {
    const char *name;
    struct pattern *pattern;
    struct unit unit; /* that it was printed in */
    char *blank_line; /* if its latest number was followed by one such as "loss: None" */
    bool is_objective, is_seen;
};

struct output {
    struct wanted *wanted;
    size_t wanted_count;
    void (*deliver)(void *context, const struct report *report);
    void *context;
    struct report open; /* further lines may add to it */
    bool open_is_numbered, open_is_delivered;
    double last_step;
    bool is_numbering; /* the program does, so a report without a step sums up the last one */
    struct reduction reduction;
};

static bool is_wanted(const struct output *output, const char *name)
{
    for (size_t i = 0; i < output->wanted_count; i++)
        if (strcmp(output->wanted[i].name, name) == 0)
            return true;
    return false;
}

static void want(struct output *output, const char *name, const char *pattern, bool is_objective)
{
    if (is_wanted(output, name))
        return;
    struct error checked_before;
    output->wanted[output->wanted_count++] =
        (struct wanted){.name = name,
                        .pattern = pattern ? pattern_compile(pattern, &checked_before) : nullptr,
                        .is_objective = is_objective};
}

struct output *output_create(const struct goals *goals,
                             void (*deliver)(void *context, const struct report *report),
                             void *context)
{
    struct output *output = NEW(struct output, 1);
    *output = (struct output){.deliver = deliver, .context = context, .reduction.goals = goals};
    output->wanted = NEW(struct wanted, goals_count(goals));
    for (size_t i = 0; i < goals->objective_count; i++)
        want(output, goals->objectives[i].metric, goals->objectives[i].pattern, true);
    for (size_t i = 0; i < goals->constraint_count; i++)
        want(output, goals->constraints[i].metric, nullptr, false);
    return output;
}

void output_destroy(struct output *output)
{
    if (!output)
        return;
    for (size_t i = 0; i < output->wanted_count; i++) {
        pattern_destroy(output->wanted[i].pattern);
        free(output->wanted[i].blank_line);
    }
    report_clear(&output->open);
    report_clear(&output->reduction.latest);
    report_clear(&output->reduction.best);
    free(output->wanted);
    free(output);
}

/* `object` is the line as JSON, if it is that. */
static struct mention find(const struct wanted *wanted, const char *line, const json_t *object)
{
    if (wanted->pattern)
        return pattern_find(wanted->pattern, line);
    const json_t *member = json_object_get(object, wanted->name);
    return json_is_number(member) || json_is_null(member)
               ? (struct mention){.kind = MENTION_FOUND, .value = json_number_or_nan(member)}
               : mention_of_metric(line, wanted->name);
}

static double find_step(const char *line, const json_t *object)
{
    const json_t *step = json_object_get(object, "step"), *epoch = json_object_get(object, "epoch");
    if (json_is_number(step) || (!step && json_is_number(epoch)))
        return json_number_value(step ? step : epoch);
    return mention_of_step(line);
}

/* The other numbers of a JSON line are kept too: a later constraint may ask for them. */
static void add_extras(const struct output *output, json_t *metrics, json_t *object)
{
    const json_t *known = output->reduction.latest.metrics;
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        bool has_room = json_object_get(known, name) ||
                        json_object_size(known) + json_object_size(metrics) < MOST_EXTRA_METRICS;
        if (json_is_number(value) && has_room && strlen(name) <= LONGEST_EXTRA_NAME &&
            strcmp(name, "step") != 0 && !is_wanted(output, name))
            json_object_set(metrics, name, value);
    }
}

static size_t count_objectives(const struct output *output, const json_t *metrics)
{
    size_t count = 0;
    for (size_t i = 0; i < output->wanted_count; i++)
        count += output->wanted[i].is_objective && json_object_get(metrics, output->wanted[i].name);
    return count;
}

/* The line is all that is stored of the output, so it must tell each unit by the metric's name. */
static void note_units(const struct output *output, struct report *report)
{
    for (size_t i = 0; report->line && i < output->wanted_count; i++) {
        const struct wanted *wanted = &output->wanted[i];
        const json_t *value = json_object_get(report->metrics, wanted->name);
        if (!*wanted->unit.name || !json_is_number(value) ||
            mention_of_metric(report->line, wanted->name).kind > MENTION_BLANK)
            continue;
        AUTO_FREE char *line = report->line;
        report->line = xasprintf("%s (%s: %.15g %s)", line, wanted->name, json_number_value(value),
                                 wanted->unit.name);
    }
}

static void deliver(struct output *output, json_t *metrics)
{
    struct report report = {output->open.step, json_incref(metrics), xstrdup(output->open.line)};
    output->open_is_delivered = true;
    output->last_step = report.step;
    note_units(output, &report);
    output->deliver(output->context, &report);
    report_clear(&report);
}

static void close_report(struct output *output)
{
    if (!output->open.metrics)
        return;
    reduction_add(&output->reduction, &output->open);
    if (!output->open_is_delivered && count_objectives(output, output->open.metrics))
        deliver(output, output->reduction.latest.metrics);
    report_clear(&output->open);
    output->open_is_numbered = output->open_is_delivered = false;
}

static bool begins_report(const struct output *output, const json_t *metrics, double step)
{
    if (output->open_is_numbered && !isnan(step) && step != output->open.step)
        return true;
    for (size_t i = 0; i < output->wanted_count; i++)
        if (json_object_get(metrics, output->wanted[i].name) &&
            json_object_get(output->open.metrics, output->wanted[i].name))
            return true;
    return false;
}

static void add_line(struct output *output, const char *line, json_t *metrics, double step)
{
    struct report *open = &output->open;
    if (begins_report(output, metrics, step))
        close_report(output);
    if (!open->metrics)
        *open = (struct report){.step = output->last_step + !output->is_numbering,
                                .metrics = json_object()};
    if (!isnan(step) && !output->open_is_delivered) {
        open->step = step;
        output->open_is_numbered = true;
        output->is_numbering |= count_objectives(output, metrics) > 0;
    }
    if (!open->line && count_objectives(output, metrics))
        open->line = xasprintf("%.*s", LONGEST_QUOTE, line);
    json_object_update(open->metrics, metrics);
    if (!output->open_is_delivered &&
        count_objectives(output, open->metrics) == output->reduction.goals->objective_count)
        deliver(output, open->metrics);
}

static bool may_report(const struct output *output, const char *line)
{
    for (size_t i = 0; i < output->wanted_count; i++)
        if (output->wanted[i].pattern || strstr(line, output->wanted[i].name))
            return true;
    /* JSON may spell a name with escapes. */
    return *line == '{' && strchr(line, '\\');
}

static bool take_mention(struct wanted *wanted, const struct mention *mention, const char *line,
                         json_t *metrics, struct error *error)
{
    free(wanted->blank_line);
    wanted->blank_line = nullptr;
    if (mention->kind == MENTION_BLANK) {
        wanted->blank_line = wanted->is_seen ? xasprintf("%.*s", LONGEST_QUOTE, line) : nullptr;
        return true;
    }
    if (mention->kind != MENTION_FOUND)
        return fail(error, "%s %s: %.*s", wanted->name, complaints[mention->kind], LONGEST_QUOTE,
                    line);
    if (wanted->is_seen && units_differ(&wanted->unit, &mention->unit))
        return fail(error, "%s changed from %s to %s; print it in one unit: %.*s", wanted->name,
                    unit_name(&wanted->unit), unit_name(&mention->unit), LONGEST_QUOTE, line);
    if (*mention->unit.name)
        wanted->unit = mention->unit;
    wanted->is_seen = true;
    return json_object_set_new(metrics, wanted->name, json_finite(mention->value)) == 0;
}

bool output_read(struct output *output, const char *line, struct error *error)
{
    const char *start = line + strspn(line, " \t");
    if (!may_report(output, start))
        return true;
    AUTO_JSON json_t *object =
        *start == '{' ? json_loads(line, JSON_REJECT_DUPLICATES, nullptr) : nullptr;
    AUTO_JSON json_t *metrics = json_object();
    for (size_t i = 0; i < output->wanted_count; i++) {
        struct mention mention = find(&output->wanted[i], line, object);
        if (mention.kind && !take_mention(&output->wanted[i], &mention, line, metrics, error))
            return false;
    }
    if (json_object_size(metrics)) {
        add_extras(output, metrics, object);
        add_line(output, start, metrics, find_step(line, object));
    }
    return true;
}

/* Between numbers, a blank is a step without an evaluation. As the last word, it counts as NaN. */
static void note_blank(struct output *output, const struct wanted *wanted)
{
    if (!wanted->blank_line)
        return;
    AUTO_JSON json_t *metrics = json_pack("{sn}", wanted->name);
    reduction_add(&output->reduction,
                  &(struct report){output->last_step, metrics, wanted->blank_line});
}

struct report output_finish(struct output *output)
{
    close_report(output);
    for (size_t i = 0; i < output->wanted_count; i++)
        note_blank(output, &output->wanted[i]);
    struct report result = reduction_finish(&output->reduction);
    note_units(output, &result);
    return result;
}
