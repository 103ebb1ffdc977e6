/* Any bytes as a saved model: predicting with it, or resuming from it, either works or is refused.
 * The last four bytes are replaced by the right checksum, so that the rest gets looked at. */
#include "tests/fuzz/fuzz.h"

#include "core/memory.h"
#include "trainer/model.h"
#include "trainer/predict.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

static const char rows[] = "x,colour\n1.5,red\n,blue\n-2,green\n";

static FILE *memory_file(char **path, const void *bytes, size_t size)
{
    FILE *file = fdopen(memfd_create("fuzz", 0), "w");
    fwrite(bytes, 1, size, file);
    fflush(file);
    *path = xasprintf("/proc/self/fd/%d", fileno(file));
    return file;
}

static void inherit_options(const char *path)
{
    struct model model = {};
    struct options options = {};
    struct error error;
    if (!model_read(&model, path, &error))
        return;
    const float *end =
        model.memory + model.memory_vectors * net_lay_out(&model.shape, nullptr).size;
    assert((const char *)end == model.options);
    assert(model.encoding + model.encoding_size < (char *)model.mapping + model.mapping_size);
    options_inherit(&options, model.options, model.options_size, &error);
    assert(!options.save && !options.resume.wanted);
    model_release(&model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE uint8_t *bytes = xmemdup(data, size);
    if (size >= sizeof(uint32_t)) {
        uint32_t checksum = crc32_z(0, bytes, size - sizeof checksum);
        memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
    }
    AUTO_FREE char *model_path = nullptr;
    AUTO_FREE char *rows_path = nullptr;
    FILE *model_file = memory_file(&model_path, bytes, size);
    FILE *rows_file = memory_file(&rows_path, rows, strlen(rows));
    FILE *nowhere = fopen("/dev/null", "w");

    struct error error = {};
    struct options options = {.model = model_path, .data.source = rows_path};
    bool predicted = predict(&options, nowhere, nowhere, &error);
    assert(predicted || *error.message);
    inherit_options(model_path);

    fclose(nowhere);
    fclose(rows_file);
    fclose(model_file);
    return 0;
}
