#include "client/progress.h"

#include "client/client.h"
#include "client/format.h"
#include "client/state.h"
#include "core/memory.h"
#include "core/trial.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { WIDEST_BAR = 20, NARROWEST_BAR = 5 };

struct progress progress_of(const json_t *study)
{
    const json_t *counts = json_object_get(study, "counts");
    const json_t *budget = json_object_get(study, "budget");
    const char *state = string_at(study, "state");
    struct progress progress = {
        .complete = integer_at(counts, "complete"),
        .failed = integer_at(counts, "failed"),
        .running = integer_at(counts, "running"),
        .budget = integer_at(budget, "trials"),
        .seconds = number_at(study, "seconds"),
        .is_over = strcmp(state, "running") != 0 && strcmp(state, "paused") != 0,
    };
    progress.finished = progress.complete + integer_at(counts, "pruned") + progress.failed;
    double share = fmax((double)progress.finished / number_at(budget, "trials"),
                        progress.seconds / number_at(budget, "seconds"));
    progress.share = share > 1 || strcmp(state, "done") == 0 ? 1 : share;
    progress.seconds_left = progress.seconds * (1 - progress.share) / progress.share;
    return progress;
}

void text_add_trial_count(struct text *text, const struct progress *progress)
{
    text_printf(text, "%lld", progress->finished);
    if (progress->budget)
        text_printf(text, "/%lld", progress->budget);
}

void text_add_state_counts(struct text *text, const json_t *study)
{
    static const enum trial_state order[] = {TRIAL_COMPLETE,  TRIAL_PRUNED,  TRIAL_FAILED,
                                             TRIAL_CANCELLED, TRIAL_RUNNING, TRIAL_QUEUED};
    const char *separator = "";
    for (size_t i = 0; i < TRIAL_STATES; i++) {
        const char *state = trial_state_names[order[i]];
        json_int_t count = integer_at(json_object_get(study, "counts"), state);
        if (count) {
            text_printf(text, "%s%lld %s", separator, count, state);
            separator = ", ";
        }
    }
    text_add_string(text, *separator ? "" : "no trials");
}

void text_add_best(struct text *text, const json_t *study, bool exact)
{
    const json_t *best = json_object_get(study, "best");
    text_add_string(text, "");
    if (!json_is_object(best))
        return;
    text_printf(text, "%s ",
                string_at(json_array_get(json_object_get(study, "objectives"), 0), "metric"));
    text_add_figure(text, json_object_get(best, "value"), exact);
    text_printf(text, " (trial %lld)", integer_at(best, "trial"));
}

void text_add_times(struct text *text, const json_t *study)
{
    struct progress progress = progress_of(study);
    text_add_string(text, format_duration(progress.seconds).text);
    if (!progress.is_over && progress.seconds_left >= 1 && isfinite(progress.seconds_left))
        text_printf(text, ", about %s left", format_duration(round(progress.seconds_left)).text);
}

/* The end is cut on a narrow terminal, so what matters most comes first. */
static char *describe(const json_t *study, const struct progress *progress, int room)
{
    AUTO_TEXT struct text line = {};
    struct text visible = {};
    const char *state = string_at(study, "state"), *reason = string_at(study, "reason");
    text_add_trial_count(&line, progress);
    if (!progress->budget)
        text_printf(&line, " trial%s", plural(progress->finished));
    text_add_string(&line, "  ");
    if (strcmp(state, "running") != 0)
        text_printf(&line, "%s  ", state);
    if (reason && !progress->is_over)
        text_printf(&line, "%s  ", reason);
    if (progress->failed && strcmp(state, "failed") != 0)
        text_printf(&line, "%lld failed  ", progress->failed);
    if (json_is_object(json_object_get(study, "best"))) {
        text_add_string(&line, "best ");
        text_add_best(&line, study, false);
        text_add_string(&line, "  ");
    }
    text_add_times(&line, study);
    text_add_visible(&visible, line.bytes, "");
    AUTO_FREE char *running = xasprintf("  %lld running", progress->running);
    if (progress->running && visible_width(visible.bytes) + visible_width(running) <= room)
        text_add_string(&visible, running);
    return text_take(&visible);
}

static void add_bar(struct text *text, const struct terminal *terminal, enum style style,
                    double share, int width)
{
    AUTO_TEXT struct text done = {}, rest = {};
    text_add_string(&done, "");
    text_add_string(&rest, "");
    for (int i = 0; i < width; i++) {
        bool is_done = i + 1 <= share * width;
        text_add_string(is_done ? &done : &rest, is_done ? "━" : "─");
    }
    text_add_styled(text, terminal, style, done.bytes, width);
    text_add_styled(text, terminal, STYLE_DIM, rest.bytes, width);
    text_add_string(text, " ");
}

void text_add_progress(struct text *text, const json_t *study, const struct terminal *terminal)
{
    struct progress progress = progress_of(study);
    /* The last column stays empty, since writing there makes some terminals wrap. */
    int room = terminal->width ? terminal->width - 1 : INT_MAX;
    int bar = MIN(terminal->width / 8, WIDEST_BAR);
    if (bar >= NARROWEST_BAR && !isnan(progress.share)) {
        add_bar(text, terminal, state_style(string_at(study, "state")), progress.share, bar);
        room -= bar + 1;
    }
    AUTO_FREE char *words = describe(study, &progress, room);
    text_add_styled(text, terminal, STYLE_PLAIN, words, room);
}
