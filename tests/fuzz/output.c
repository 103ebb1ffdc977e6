/* Whatever a trial prints, its reports have finite steps and can be written as JSON. */
#include "core/output.h"
#include "core/lines.h"
#include "core/memory.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <math.h>

static void check_report(void *context, const struct report *report)
{
    AUTO_JSON json_t *entry = json_pack("[Oo]", report->metrics, json_lossy(report->line));
    AUTO_FREE char *text = json_text(entry);
    AUTO_JSON json_t *read = json_loads(text, 0, nullptr);
    assert(isfinite(report->step) && json_equal(read, entry));
}

static void read_line(void *output, const char *line)
{
    struct error error;
    output_read(output, line, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct objective objectives[] = {
        {.metric = "loss", .take_best = true},
        {.metric = "time", .pattern = "took (\\S+)"},
    };
    struct constraint constraint = {.metric = "val acc"};
    struct goals goals = {objectives, COUNT(objectives), &constraint, 1};
    struct output *output = output_create(&goals, check_report, nullptr);
    struct lines lines = {.deliver = read_line, .context = output};
    lines_feed(&lines, (const char *)data, size / 2);
    lines_feed(&lines, (const char *)data + size / 2, size - size / 2);
    lines_finish(&lines);
    struct report result = output_finish(output);
    if (result.metrics)
        check_report(nullptr, &result);
    report_clear(&result);
    output_destroy(output);
    return 0;
}
