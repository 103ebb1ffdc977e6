#include "daemon/supervisor/capture.h"

#include "core/clock.h"
#include "core/file.h"
#include "core/lines.h"
#include "core/memory.h"
#include "core/output.h"
#include "daemon/supervisor/folder.h"
#include "daemon/supervisor/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Past this many reports, the journal takes one in every hundredth of those so far. The result
     * is still chosen among all. */
    ALL_REPORTS_UP_TO = 1000,
    THINNING = 100,
    LAST_LINES = 5,
    LAST_LINE_SIZE = 300,
};

struct capture {
    const struct goals *goals;
    const double *started;
    int journal;
    struct text unwritten; /* waits here while the disk is full */
    struct log_writer log;
    struct lines streams[STREAMS];
    struct output *output;
    int64_t reports, next_kept;
    char last_lines[LAST_LINES][LAST_LINE_SIZE];
    size_t line_count;
    bool is_ambiguous;
    struct error ambiguity;
};

static bool flush(struct capture *capture)
{
    struct text *unwritten = &capture->unwritten;
    for (ssize_t length; unwritten->length;) {
        if ((length = write(capture->journal, unwritten->bytes, unwritten->length)) <= 0)
            return false;
        text_drop(unwritten, length);
    }
    return true;
}

void capture_note(struct capture *capture, const char *key, json_t *value)
{
    AUTO_JSON json_t *entry = json_pack("{so}", key, value);
    text_add_json(&capture->unwritten, entry);
    text_add_string(&capture->unwritten, "\n");
    flush(capture);
}

static void take_report(void *context, const struct report *report)
{
    struct capture *capture = context;
    if (++capture->reports < capture->next_kept)
        return;
    if (capture->reports >= ALL_REPORTS_UP_TO)
        capture->next_kept = capture->reports + capture->reports / THINNING;
    capture_note(capture, "report",
                 json_pack("{sfsOsosf}", "step", report->step, "metrics", report->metrics, "line",
                           json_lossy(report->line), "seconds",
                           clock_round(clock_steady() - *capture->started)));
}

static void take_line(void *context, const char *line)
{
    struct capture *capture = context;
    char *kept = capture->last_lines[capture->line_count++ % LAST_LINES];
    *(char *)mempcpy(kept, line, strnlen(line, LAST_LINE_SIZE - 1)) = '\0';
    if (!capture->is_ambiguous)
        capture->is_ambiguous = !output_read(capture->output, line, &capture->ambiguity);
}

struct capture *capture_create(const struct goals *goals, const double *started,
                               struct error *error)
{
    /* NFS would keep reports from the daemon's machine for half a minute. */
    int promptly = file_is_remote(".") ? O_DSYNC : 0;
    int journal = open(JOURNAL_FILE, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | promptly, 0600);
    if (journal < 0) {
        fail_errno(error, "cannot open the journal");
        return nullptr;
    }
    struct capture *capture = NEW(struct capture, 1);
    capture->goals = goals;
    capture->started = started;
    capture->journal = journal;
    capture->output = output_create(goals, take_report, capture);
    for (int i = 0; i < STREAMS; i++)
        capture->streams[i] = (struct lines){.deliver = take_line, .context = capture};
    return capture;
}

void capture_destroy(struct capture *capture)
{
    if (!capture)
        return;
    close(capture->journal);
    text_clear(&capture->unwritten);
    output_destroy(capture->output);
    free(capture);
}

void capture_feed(struct capture *capture, int stream, const char *bytes, size_t length)
{
    log_write(&capture->log, bytes, length);
    lines_feed(&capture->streams[stream], bytes, length);
}

const char *capture_ambiguity(const struct capture *capture)
{
    return capture->is_ambiguous ? capture->ambiguity.message : nullptr;
}

/* Why the trial failed, with its last words; or null. */
static json_t *explain(const struct capture *capture, const char *failure, const json_t *metrics)
{
    if (capture->is_ambiguous)
        return json_lossy(capture->ambiguity.message);
    AUTO_TEXT struct text text = {};
    const char *missing = goals_missing(capture->goals, metrics, true);
    if (failure)
        text_add_string(&text, failure);
    else if (missing && json_object_get(metrics, missing))
        text_printf(&text, "%s was NaN, infinite or no number", missing);
    else if (missing)
        text_printf(&text, "no value of %s was printed; print a line such as \"%s=0.123\"", missing,
                    missing);
    else
        return json_null();
    size_t count = capture->line_count, first = count > LAST_LINES ? count - LAST_LINES : 0;
    for (size_t i = first; i < count; i++)
        text_printf(&text, "%s\n%s", i == first ? "; the output ended:" : "",
                    capture->last_lines[i % LAST_LINES]);
    return json_lossy(text.bytes);
}

void capture_end(struct capture *capture, bool lost, const char *failure, double seconds)
{
    for (int i = 0; i < STREAMS; i++)
        lines_finish(&capture->streams[i]);
    /* On NFS, closing is what shows a file to other machines. */
    if (capture->log.file > 0)
        close(capture->log.file);
    struct report result = output_finish(capture->output);
    capture_note(capture, "end",
                 json_pack("{sbsosfsosO*so}", "lost", lost, "error",
                           explain(capture, failure, result.metrics), "seconds",
                           clock_round(seconds), "step", json_finite(result.step), "metrics",
                           result.metrics, "line", json_lossy(result.line)));
    report_clear(&result);
}

bool capture_sync(struct capture *capture)
{
    struct stat status;
    bool is_wanted = fstat(capture->journal, &status) == 0 && status.st_nlink;
    return !is_wanted || (flush(capture) && fdatasync(capture->journal) == 0);
}
