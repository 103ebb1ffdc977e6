#include "core/lines.h"
#include "core/output.h"
#include "tests/unit/core/quotes.h"

#include <math.h>

struct reading {
    struct output *output;
    int reports;
    bool is_ambiguous;
    struct report result;
};

static void count_report(void *context, const struct report *report)
{
    ((struct reading *)context)->reports++;
}

static void read_line(void *context, const char *line)
{
    struct reading *reading = context;
    struct error error;
    reading->is_ambiguous |= !output_read(reading->output, line, &error);
}

/* Feeds a byte at a time, since a pipe may cut anywhere. Takes over `objective`. */
static struct reading read_all(json_t *objective, const char *constraints, const char *text)
{
    AUTO_JSON json_t *bounds = parse(constraints);
    struct goals goals;
    struct error error;
    assert_true(goals_parse(&goals, objective, bounds, &error));
    struct reading reading = {};
    reading.output = output_create(&goals, count_report, &reading);
    struct lines lines = {.deliver = read_line, .context = &reading};
    for (; *text; text++)
        lines_feed(&lines, text, 1);
    lines_finish(&lines);
    reading.result = output_finish(reading.output);
    output_destroy(reading.output);
    goals_clear(&goals);
    json_decref(objective);
    return reading;
}

enum { AMBIGUOUS = -1 };

static const struct {
    const char *text, *metric;
    int reports;
    double value, step;
} samples[] = {
    {"469/469 - 3s - loss: 0.0412 - val_loss: 0.0311", "val_loss", 1, 0.0311, 1},
    {"469/469 - 3s - loss: 0.0412 - val_loss: 0.0311", "loss", 1, 0.0412, 1},
    {"{'eval_loss': '0.4949', 'epoch': 2.5}", "eval_loss", 1, 0.4949, 2.5},
    {"  eval_loss    =   2.6158", "eval_loss", 1, 2.6158, 1},
    {"step 250: train loss 1.9612, val loss 2.0644", "val loss", 1, 2.0644, 250},
    {"step 250: train loss 1.9612, val loss 2.0644", "loss", AMBIGUOUS, 0, 0},
    {"[32] train-auc:0.9711 test-auc:0.9123", "test-auc", 1, 0.9123, 1},
    {"[32] train-auc:0.9711 test-auc:0.9123", "auc", 0, 0, 0},
    {"Iteration:100, valid_1 auc : 0.823642", "valid_1 auc", 1, 0.823642, 1},
    {"Test set: Average loss: 0.0271, Accuracy: 9912/10000 (99%)", "Accuracy", 1, 0.9912, 1},
    {"train/loss=1 Loss=2 loss_sum=3 loss2=4 loss: info loss improved", "loss", 0, 0, 0},
    {"loss 1.2.3 loss 12:30 loss 0x1f", "loss", 0, 0, 0},
    {"loss: 0,5", "loss", AMBIGUOUS, 0, 0},
    {"Validation loss 3: 0.412", "loss", 0, 0, 0},
    {"  loss = 0.5 * mse(a, b)", "loss", 0, 0, 0},
    {"train/val loss: 0.41/0.52", "loss", AMBIGUOUS, 0, 0},
    {"params: 1.2M", "params", AMBIGUOUS, 0, 0},
    {"time: 1m2.3s", "time", AMBIGUOUS, 0, 0},
    {"time: 1min 3s", "time", AMBIGUOUS, 0, 0},
    {"time: 1 h 3 min", "time", AMBIGUOUS, 0, 0},
    {"time: 1 day, 0:03:02", "time", AMBIGUOUS, 0, 0},
    {"time: 3s 6ms/step", "time", 1, 3, 1},
    {"time: 12 s, 3 ms for each", "time", 1, 12, 1},
    {"cost: 1 234.5", "cost", AMBIGUOUS, 0, 0},
    {"cost: 1\u202f234,5", "cost", AMBIGUOUS, 0, 0},
    {"cost: -1'234", "cost", AMBIGUOUS, 0, 0},
    {"cost: 1_234", "cost", AMBIGUOUS, 0, 0},
    {"cost: 1.234,5", "cost", AMBIGUOUS, 0, 0},
    {"cost: 1.234,5.678", "cost", 1, 1.234, 1},
    {"cost: 0.5 100%", "cost", 1, 0.5, 1},
    {"cost: 12 2048", "cost", 1, 12, 1},
    {"cost: 1.5D-03", "cost", AMBIGUOUS, 0, 0},
    {"cost: 1.5 × 10⁻³", "cost", AMBIGUOUS, 0, 0},
    {"cost: 2^-3", "cost", AMBIGUOUS, 0, 0},
    {"cost: 1\ncost: \u22120.5", "cost", 2, -0.5, 2},
    {"Accuracy: 912/10,000", "Accuracy", AMBIGUOUS, 0, 0},
    {"rate: 900 Mbit/s\nrate: 1.2 Gbit/s", "rate", AMBIGUOUS, 0, 0},
    {"rate: 1.2it/s\nrate: 1.2s/it", "rate", AMBIGUOUS, 0, 0},
    {"time: 59 secs\ntime: 1.2m", "time", AMBIGUOUS, 0, 0},
    {"time: 1 second\ntime: 2 secs", "time", 2, 2, 2},
    {"params: 900 K\nparams: 1.2 M", "params", AMBIGUOUS, 0, 0},
    {"step 12,500: loss 3", "loss", 1, 3, 12500},
    {"epoch 3 loss 2 step: 0.25s", "loss", 1, 2, 3},
    {"size: 12MB", "size", 1, 12, 1},
    {"rate 30 / s", "rate", 1, 30, 1},
    {"Accuracy: 9912 / 10000", "Accuracy", 1, 0.9912, 1},
    {"Epoch 3: loss 0.5, time per step 0.12", "loss", 1, 0.5, 3},
    {"loss=0.5,3 more", "loss", 1, 0.5, 1},
    {"Epoch 3/10\tloss\t-1.5e-3.", "loss", 1, -1.5e-3, 3},
    {"Epoch [2/5], time: 12ms", "time", 1, 12, 2},
    {"loss: tensor(0.25, grad_fn=<Mean>)", "loss", 1, 0.25, 1},
    {"3s 6ms/step - loss: 0.5", "loss", 1, 0.5, 1},
    {"\033[1;32mloss\033[0m: \033]0;loss 9\a4\r\n", "loss", 1, 4, 1},
    {"loss=3\rloss=2\r\033[Kloss=1\nloss=9\b7\n", "loss", 2, 7, 2},
    {"{\"step\": 4, \"loss\": 1, \"note\": \"loss 2\"}", "loss", 1, 1, 4},
    {"{\"note\": \"epoch 9\", \"epoch\": 4, \"loss\": 1}", "loss", 1, 1, 4},
    {"{\"\\u00e9\": 1}", "é", 1, 1, 1},
    {"{\"loss\": 1, \"loss\": 2}", "loss", AMBIGUOUS, 0, 0},
    {"loss=1\n{\"loss\": NaN}", "loss", 2, NAN, 2},
    {"epoch 1 loss 3\nepoch 2 loss 2\nfinal loss 1", "loss", 3, 1, 2},
    {"loss: 0.3\nloss: None\nbye", "loss", 1, NAN, 1},
    {"loss: 0.3\n{'loss': 'N/A'}", "loss", 1, NAN, 1},
    {"loss=None\nloss=0.3\nloss=null\nloss=0.2", "loss", 2, 0.2, 2},
    {"loss: 0.3\nloss NAS-Bench\nbest_loss: None", "loss", 1, 0.3, 1},
    {"best loss: None, loss: 0.3", "loss", 1, 0.3, 1},
    {"params: 950\nparams: 1.2 K", "params", AMBIGUOUS, 0, 0},
    {"params: 1.2 million\nparams: 950", "params", AMBIGUOUS, 0, 0},
    {"heat: 300 K\nheat: 280 K", "heat", 2, 280, 2},
    {"cost: 3 T = 0.5\ncost: 2 MB\ncost: 1", "cost", 3, 1, 3},
};

static void lines_that_training_scripts_print(void **state)
{
    for (size_t i = 0; i < COUNT(samples); i++) {
        struct reading reading =
            read_all(json_pack("{ssss}", "metric", samples[i].metric, "goal", "minimize"), "[]",
                     samples[i].text);
        int reports = reading.is_ambiguous ? AMBIGUOUS : reading.reports;
        AUTO_JSON json_t *expected = json_finite(samples[i].value);
        const json_t *value = json_object_get(reading.result.metrics, samples[i].metric);
        if (reports != samples[i].reports ||
            (reports > 0 &&
             (!json_same(value, expected) || reading.result.step != samples[i].step)))
            fail_msg("%s: %d reports, %s at step %g", samples[i].text, reports,
                     json_brief(value).text, reading.result.step);
        report_clear(&reading.result);
    }
}

static void all_metrics_come_from_the_step_that_is_picked(void **state)
{
    const char *text = "size 5\nloss 3\nacc 0.1\nloss 1\nacc 0.2\nloss 2\nacc 0.3\nms 8\n";
    const char *bounds = "[{'metric': 'acc', 'min': 0}, {'metric': 'size', 'min': 0}, "
                         "{'metric': 'ms', 'min': 0}]";
    struct reading best =
        read_all(parse("{'metric': 'loss', 'goal': 'minimize', 'reduce': 'best'}"), bounds, text);
    struct reading last = read_all(parse("{'metric': 'loss', 'goal': 'minimize'}"), bounds, text);
    assert_json(json_incref(best.result.metrics),
                "{'size': 5.0, 'loss': 1.0, 'acc': 0.2, 'ms': 8.0}");
    assert_json(json_incref(last.result.metrics),
                "{'size': 5.0, 'loss': 2.0, 'acc': 0.3, 'ms': 8.0}");
    assert_string_equal(best.result.line, "loss 1");
    assert_true(best.reports == 3 && best.result.step == 2 && last.result.step == 3);
    report_clear(&best.result);
    report_clear(&last.result);
}

static const struct {
    const char *pattern, *text;
    double value; /* NaN if the trial is to fail */
} patterned[] = {
    {"^ it\ttook (\\d+\\.\\d+)s", "value=1\n it\ttook 2.50s\n", 2.5},
    {"([0-9.]+) requests/s", "thread 3 950.5 requests/s", 950.5},
    {"([0-9.]+) requests/s", "1,234.5 requests/s", NAN},
    {"([0-9.]+) requests/s", "0,5 requests/s", NAN},
    {"([0-9.]+) dB", "gain -3.2 dB", NAN},
    {"([0-9.]+) dB", "gain --3.2 dB", 3.2},
    {"([0-9.]+) s", "1e-05 s", NAN},
    {"([0-9.]+)s", "1m30.2s", NAN},
    {"([0-9.]+)$", "3,0.52", 0.52},
    {"loss=([0-9.]+)", "loss=9e-05", NAN},
    {"loss=([-+.0-9eE]+)", "loss=9e-05", 9e-5},
    {"loss=([0-9]+)", "loss=12.7", NAN},
    {"loss=([0-9.]+)", "loss=1,234", NAN},
    {"^([0-9]+),", "1,234", 1},
    {"right: ([0-9]+)", "right: 9912/10000", 9912},
    {"params: ([0-9.]+)", "params: 1.2M", 1.2},
    {"took ([0-9.]+)", "took 1.2s\ntook 950ms", NAN},
};

static void a_pattern_reads_odd_output_but_no_part_of_a_number(void **state)
{
    for (size_t i = 0; i < COUNT(patterned); i++) {
        struct reading reading =
            read_all(json_pack("{ss}", "pattern", patterned[i].pattern), "[]", patterned[i].text);
        double value = json_number_or_nan(json_object_get(reading.result.metrics, "value"));
        if (reading.is_ambiguous ? !isnan(patterned[i].value) : value != patterned[i].value)
            fail_msg("%s in %s: %g", patterned[i].pattern, patterned[i].text, value);
        report_clear(&reading.result);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_that_training_scripts_print),
        cmocka_unit_test(all_metrics_come_from_the_step_that_is_picked),
        cmocka_unit_test(a_pattern_reads_odd_output_but_no_part_of_a_number),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
