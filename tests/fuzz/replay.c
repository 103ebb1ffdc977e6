/* Stands in for libFuzzer in ordinary builds: runs a target once on each file in a folder, so
 * that every input that ever broke a reader stays a test. */
#include "core/memory.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <glob.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    assert(argc == 2);
    AUTO_FREE char *pattern = xasprintf("%s/*", argv[1]);
    glob_t seeds;
    if (glob(pattern, 0, nullptr, &seeds) != 0) {
        fprintf(stderr, "no seeds in %s\n", argv[1]);
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        static uint8_t data[1 << 20];
        fprintf(stderr, "%s\n", seeds.gl_pathv[i]);
        FILE *seed = fopen(seeds.gl_pathv[i], "rb");
        assert(seed);
        size_t size = fread(data, 1, sizeof data, seed);
        fclose(seed);
        AUTO_FREE uint8_t *exact = xmemdup(data, size); /* so that a read past the end is seen */
        LLVMFuzzerTestOneInput(exact, size);
    }
    globfree(&seeds);
    return EXIT_SUCCESS;
}
