#include "tests/unit/data/scratch.h"

#include "trainer/data/source.h"

#include <math.h>
#include <sys/stat.h>
#include <zlib.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static void write_npy(const char *path, const char *type, const char *order, const char *shape,
                      const void *elements, size_t size)
{
    char header[119];
    int length =
        snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n",
                 type, order, shape);
    FILE *file = fopen(path, "w");
    fprintf(file, "\x93NUMPY\1%c%c%c%s", 0, length, 0, header);
    fwrite(elements, 1, size, file);
    fclose(file);
}

static void assert_values(const char *path, size_t rows, size_t columns, const double *expected)
{
    struct error error;
    struct source *source = source_read(path, nullptr, &error);
    if (!source)
        fail_msg("%s", error.message);
    assert_int_equal(source->rows, rows);
    assert_int_equal(source->columns, columns);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            assert_near(source->type->value(source, row, column).number, *expected++, 0);
    source_destroy(source);
}

static void npy_of_every_type(void **state)
{
    static const struct {
        const char *type, *bytes;
        size_t size;
        double values[2];
    } cases[] = {
        {"|b1", BYTES("\1\0"), {1, 0}},
        {"|u1", BYTES("\xff\2"), {255, 2}},
        {"|i1", BYTES("\xff\2"), {-1, 2}},
        {">i2", BYTES("\xff\xfe\1\0"), {-2, 256}},
        {"<u4", BYTES("\0\0\0\x80\1\0\0\0"), {2147483648., 1}},
        {"<i8", BYTES("\xfd\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\1\0\0\0"), {-3, 4294967296.}},
        {"<f2", BYTES("\0\xbe\1\0"), {-1.5, 0x1p-24}},
        {">f4", BYTES("\x3f\xc0\0\0\xc0\0\0\0"), {1.5, -2}},
        {"<f8", BYTES("\0\0\0\0\0\0\xf8\x3f\0\0\0\0\0\0\0\xc0"), {1.5, -2}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_npy("a.npy", cases[i].type, "False", "(2,)", cases[i].bytes, cases[i].size);
        assert_values("a.npy", 2, 1, cases[i].values);
    }
    write_npy("a.npy", "|u1", "True", "(2, 2, 3)", BYTES("\0\6\3\11\1\7\4\12\2\10\5\13"));
    assert_values("a.npy", 2, 6, (double[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    write_npy("a.npy", "|O", "False", "(2,)", BYTES("pickled"));
    assert_refused("astype", "a.npy");
    write_npy("a.npy", "<f4", "False", "(2, 2)", BYTES("short"));
    assert_refused("promises 16 bytes of data, and there are 5", "a.npy");
    write_npy("a.npy", "<f4", "False", "(4294967296, 4294967296)", BYTES(""));
    assert_refused("impossible shape", "a.npy");
}

static void npy_finds_its_labels(void **state)
{
    write_npy("X_train.npy", "|i1", "False", "(4, 3, 2)", BYTES("abcdefghijklmnopqrstuvwx"));
    assert_refused("no labels beside it", "X_train.npy");
    write_npy("y_train.npy", "<U1", "False", "(4,)", BYTES("\351\0\0\0b\0\0\0\351\0\0\0b\0\0\0"));
    struct dataset *dataset = OPEN("X_train.npy", .sequences = true);
    assert_contains(dataset->account, "2 classes (b, é)");
    assert_true(dataset->steps == 3 && dataset->inputs == 2 && dataset->train.lengths[0] == 3);
    dataset_close(dataset);
    write_text("other.csv", "price\n1.5\n2\n3\n");
    assert_refused("has 4 rows, and other.csv has 3 labels", "X_train.npy", .target = "other.csv");
}

static void write_gzipped(const char *path, const char *bytes, size_t size)
{
    gzFile file = gzopen(path, "wb");
    gzwrite(file, bytes, (unsigned)size);
    gzclose(file);
}

static void idx_folder_keeps_its_test_part_apart(void **state)
{
    mkdir("set", S_IRWXU);
    write_gzipped("set/train-images-idx3-ubyte.gz",
                  BYTES("\0\0\10\3\0\0\0\2\0\0\0\1\0\0\0\2\0\377\0\377"));
    write_bytes("set/train-labels-idx1-ubyte", BYTES("\0\0\10\1\0\0\0\2\7\3"));
    write_text("set/t10k-images-idx3-ubyte", "");
    struct dataset *dataset = OPEN("set", .validation = "0");
    AUTO_FREE float *pixels = gather_all(&dataset->train);
    assert_memory_equal(pixels, ((float[]){0, 1, 0, 1}), 4 * sizeof(float));
    assert_int_equal(dataset->test.count, 0);
    dataset_close(dataset);

    write_bytes("set/t10k-images-idx3-ubyte", BYTES("\0\0\10\3\0\0\0\1\0\0\0\1\0\0\0\2\1\2"));
    write_bytes("set/t10k-labels-idx1-ubyte", BYTES("\0\0\10\1\0\0\0\1\7"));
    dataset = OPEN("set", .validation = "0", .test = true);
    assert_true(dataset->test.count == 1 && dataset->test.classes[0] == 1);
    dataset_close(dataset);

    assert_int_equal(truncate("set/train-images-idx3-ubyte.gz", 20), 0);
    assert_refused("cut short", "set");
}

static void libsvm_stays_sparse(void **state)
{
    write_text("train",
               "\ufeff+1 qid:3 0:2 500000:-8 # note\r\n\r\n-1 7:1 8:1 9:1\r\n-1\r\n+1 10:1\r\n");
    write_text("held", "-1 0:1 3:5 500000:4 600000:1\n");
    struct dataset *dataset = OPEN("train", .validation = "held");
    assert_int_equal(dataset->train.storage, STORAGE_SPARSE);
    AUTO_FREE float *inputs = gather_all(&dataset->validation);
    assert_int_equal(dataset->inputs, 6);
    assert_memory_equal(inputs, ((float[]){0.5F, 0, 0, 0, 0, 0.5F}), 6 * sizeof(float));
    dataset_close(dataset);

    write_text("bad", "1 1:1\n0 1:1 2:x\n");
    assert_refused("bad: line 2, column 7: expected index:number, got \"2:x\"", "bad");
    write_text("bad", "1 1:1\n0 2:1 2:1\n");
    assert_refused("line 2, column 7: index 2 follows 2", "bad");
    write_text("bad", "Heart data\n1 1:1\n0 2:1\n");
    assert_refused("line 1, column 1: a row starts with one number", "bad");
}

static void times_of_day_are_not_libsvm(void **state)
{
    write_text("log.csv",
               "y,x,when\n0,1.5,Mon 12:30\n1,2,2024-01-02 12:30\n0,3,Tue 1:15\n1,4,Tue 2:15\n");
    struct dataset *dataset = OPEN("log.csv", .target = "y");
    assert_contains(dataset->account, "x: number");
    dataset_close(dataset);
    write_text("log.tsv", "x\twhen\ty\n1.5\t12:30\t0\n2\t1:15\t1\n3\t1:15\t0\n4\t2:15\t1\n");
    dataset = OPEN("log.tsv");
    assert_contains(dataset->account, "x: number");
    dataset_close(dataset);
}

static void pixels_in_a_table_keep_their_zeros(void **state)
{
    FILE *file = fopen("pixels.csv", "w");
    for (int row = 0; row < 10; row++)
        for (int column = 0; column <= 64; column++)
            fprintf(file, column < 64 ? "%d," : "%d\n", (row + column) % 2 * 16);
    fclose(file);
    struct dataset *dataset = OPEN("pixels.csv");
    assert_int_equal(dataset->train.storage, STORAGE_BYTES);
    float batch[2][70];
    rows_gather(&dataset->train, (uint32_t[]){0, 5, 2}, 1, 2, batch[0], 70);
    for (int column = 0; column < 64; column++)
        assert_near(batch[1][column], (dataset->train.classes[2] + column) % 2, 0);
    dataset_close(dataset);
}

int main()
{
    setenv("HPS_CACHE_MB", "0", true);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(npy_of_every_type),
        SCRATCH_TEST(npy_finds_its_labels),
        SCRATCH_TEST(idx_folder_keeps_its_test_part_apart),
        SCRATCH_TEST(libsvm_stays_sparse),
        SCRATCH_TEST(times_of_day_are_not_libsvm),
        SCRATCH_TEST(pixels_in_a_table_keep_their_zeros),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
