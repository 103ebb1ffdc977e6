/* A temporary working folder, with the cache inside it, for tests that open data sets. */
#pragma once

#include "tests/unit/unit.h"

#include "core/memory.h"
#include "trainer/data/dataset.h"

#include <ftw.h>
#include <string.h>
#include <unistd.h>

static inline int enter_scratch(void **state)
{
    char *folder = xstrdup("/tmp/hps-data-XXXXXX");
    *state = folder;
    return !mkdtemp(folder) || chdir(folder) || setenv("XDG_CACHE_HOME", folder, true);
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *at)
{
    return remove(path);
}

static inline int leave_scratch(void **state)
{
    AUTO_FREE char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

static inline void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

static inline void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

static inline struct dataset *open_with(struct data_options options)
{
    struct error error;
    struct dataset *dataset = dataset_open(&options, &error);
    if (!dataset)
        fail_msg("%s", error.message);
    return dataset;
}

#define OPEN(...) open_with((struct data_options){.source = __VA_ARGS__})

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
    } while (0)

#define assert_refused(reason, ...)                                                                \
    do {                                                                                           \
        struct error error_;                                                                       \
        assert_null(dataset_open(&(struct data_options){.source = __VA_ARGS__}, &error_));         \
        assert_contains(error_.message, reason);                                                   \
    } while (0)

static inline float *gather_all(const struct rows *rows)
{
    float *inputs = NEW(float, rows->count * rows->width);
    rows_gather(rows, nullptr, 0, rows->count, inputs, rows->width);
    return inputs;
}
