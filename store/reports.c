#include "store/reports.h"

#include "store/query.h"

#include <math.h>

int64_t store_add_report(struct store *store, int64_t study, int64_t trial,
                         const struct report *report)
{
    struct row last = QUERY(store, "SELECT max(number) FROM reports WHERE study = ? AND trial = ?",
                            INTEGER(study), INTEGER(trial));
    int64_t number = next_row(&last) ? column_integer(&last) + 1 : 1;
    EXECUTE(store, "INSERT INTO reports VALUES (?, ?, ?, ?, ?)", INTEGER(study), INTEGER(trial),
            INTEGER(number), REAL(report->step), JSON(report->metrics));
    return number;
}

void store_each_report(struct store *store, int64_t study, int64_t trial,
                       void (*visit)(void *context, const struct report *report), void *context)
{
    struct row row = QUERY(
        store, "SELECT step, metrics FROM reports WHERE study = ? AND trial = ? ORDER BY number",
        INTEGER(study), INTEGER(trial));
    while (next_row(&row)) {
        struct report report = {.step = column_real(&row)};
        report.metrics = column_json(&row);
        visit(context, &report);
        report_clear(&report);
    }
}

double store_furthest_step(struct store *store, int64_t study, int64_t trial)
{
    struct row row = QUERY(store, "SELECT max(step) FROM reports WHERE study = ? AND trial = ?",
                           INTEGER(study), INTEGER(trial));
    return next_row(&row) ? column_real(&row) : NAN;
}

void store_drop_reports(struct store *store, int64_t study, int64_t trial)
{
    EXECUTE(store, "DELETE FROM reports WHERE study = ? AND trial = ?", INTEGER(study),
            INTEGER(trial));
}
