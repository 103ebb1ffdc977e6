/* Any bytes as a data file, for each task. A file is refused with a message, or else its rows are
 * finite, its classes are in range, and its own encoding reads it again to predict. */
#include "core/memory.h"
#include "tests/fuzz/fuzz.h"
#include "trainer/data/dataset.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A LIBSVM index in the millions is valid, and takes a large part of a second. */
static bool has_huge_index(const uint8_t *data, size_t size)
{
    for (size_t i = 0, digits = 0; i < size; digits = isdigit(data[i++]) ? digits + 1 : 0)
        if (data[i] == ':' && digits > 4 && digits < 9)
            return true;
    return false;
}

static void check_rows(const struct dataset *dataset, const struct rows *rows)
{
    AUTO_FREE float *inputs = NEW(float, rows->width);
    for (size_t row = 0; row < rows->count; row++) {
        rows_gather(rows, nullptr, row, 1, inputs, rows->width);
        for (size_t i = 0; i < rows->width; i++)
            assert(isfinite(inputs[i]));
        for (size_t i = 0; rows->targets && i < dataset->outputs; i++)
            assert(isfinite(rows->targets[row * dataset->outputs + i]));
        assert(!rows->classes || (size_t)rows->classes[row] < dataset->outputs);
    }
}

static void check_prediction(const struct dataset *trained, const struct data_options *options)
{
    struct error error;
    struct dataset *dataset =
        dataset_open_to_predict(options, trained->encoding, trained->encoding_size, &error);
    if (!dataset) {
        /* Only a row that training left out can hold a fault that it did not meet. */
        assert(strstr(trained->account, "without a target"));
        return;
    }
    assert(dataset->test.width == trained->train.width && dataset->outputs == trained->outputs);
    check_rows(dataset, &dataset->test);
    AUTO_FREE float *outputs = NEW(float, dataset->outputs);
    FILE *sink = fopen("/dev/null", "w");
    dataset_print_prediction(dataset, outputs, sink);
    fclose(sink);
    dataset_close(dataset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (has_huge_index(data, size))
        return 0;
    /* The file has no real path, so it is never cached. */
    int file = memfd_create("data", 0);
    ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", file);
    for (enum task task = TASK_AUTO; task <= TASK_AUTOENCODE; task++) {
        struct data_options options = {.source = path, .task = task, .sequences = size % 3 == 0};
        struct error error = {};
        struct dataset *dataset = dataset_open(&options, &error);
        assert(dataset || strstr(error.message, path));
        if (!dataset)
            continue;
        assert(dataset->train.count && dataset->validation.count && dataset->inputs);
        check_rows(dataset, &dataset->train);
        check_rows(dataset, &dataset->validation);
        check_prediction(dataset, &options);
        dataset_close(dataset);
    }
    close(file);
    return 0;
}
