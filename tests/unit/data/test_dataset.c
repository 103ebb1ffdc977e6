#include "tests/unit/data/scratch.h"

#include <math.h>

/* An id, a number, one of three kinds, a name, a constant and a class. */
static void write_rows(const char *path, const char *header, int rows, const char *const *kinds)
{
    FILE *file = fopen(path, "w");
    fprintf(file, "%s\n", header);
    for (int row = 0; row < rows; row++)
        fprintf(file, "%d,%g,%s,person %d,7,%s\n", row + 1, 100 + row * 0.5, kinds[row % 3], row,
                row % 5 ? "no" : "Yes");
    fclose(file);
}

static void write_people()
{
    write_rows("people.csv", "PersonId,height,kind,name,legs,bought", 100,
               (const char *[]){"cat", "dog", "NA"});
}

static struct dataset *open_to_predict(const struct dataset *trained, const char *text,
                                       struct error *error)
{
    write_text("new.csv", text);
    return dataset_open_to_predict(&(struct data_options){.source = "new.csv"}, trained->encoding,
                                   trained->encoding_size, error);
}

static void assert_prints(const struct dataset *dataset, const float *outputs, const char *expected)
{
    char line[100] = "";
    FILE *stream = fmemopen(line, sizeof line, "w");
    dataset_print_prediction(dataset, outputs, stream);
    fclose(stream);
    assert_string_equal(line, expected);
}

static void says_what_each_column_was_taken_for(void **state)
{
    write_people();
    struct dataset *dataset = OPEN("people.csv", .target = "BOUGHT");
    assert_string_equal(dataset->account, "people.csv: 80 rows to train on, 20 to validate\n"
                                          "  bought: target, 2 classes (no, Yes)\n"
                                          "  PersonId: left out, an identifier\n"
                                          "  height: number\n"
                                          "  kind: category, 2 values (cat, dog)\n"
                                          "  name: left out, free text or names\n"
                                          "  legs: left out, always the same\n");
    assert_int_equal(dataset->inputs, 3);
    dataset_close(dataset);
    dataset = OPEN("people.csv", .ignore = "kind,1");
    assert_int_equal(dataset->inputs, 1);
    dataset_close(dataset);
}

static void each_class_gives_its_share_to_validation(void **state)
{
    write_people();
    struct dataset *dataset = OPEN("people.csv", .validation = "0.25");
    int bought = 0;
    for (size_t row = 0; row < dataset->validation.count; row++)
        bought += dataset->validation.classes[row];
    assert_int_equal(dataset->validation.count, 25);
    assert_int_equal(bought, 5);
    dataset_close(dataset);

    write_text("rare.csv", "x,y\n1.5,a\n2,a\n3,a\n4,a\n5,b\n6,\n");
    dataset = OPEN("rare.csv", .validation = "4");
    assert_int_equal(dataset->train.count, 2);
    assert_int_equal(dataset->train.classes[0] + dataset->train.classes[1], 1);
    assert_contains(dataset->account, "left out 1 without a target");
    dataset_close(dataset);
}

static void scales_come_from_the_training_rows_alone(void **state)
{
    write_text("train.csv", "x,kind,y\n1,a,10.5\n3,a,30.5\n1,b,10.5\n3,b,30.5\n");
    write_text("held.csv", "y,extra,kind,X\n1020.5,0,new,1002\n");
    struct dataset *dataset = OPEN("train.csv", .validation = "held.csv");
    AUTO_FREE float *held = gather_all(&dataset->validation);
    assert_memory_equal(held, ((float[]){0, 0, 1000}), 3 * sizeof(float));
    assert_near(dataset->target_scale[0], 10, 1e-6);
    assert_near(dataset->validation.targets[0], 100, 1e-4);
    dataset_close(dataset);

    write_people();
    dataset = OPEN("people.csv");
    AUTO_FREE float *inputs = gather_all(&dataset->train);
    double sum = 0, squares = 0;
    for (size_t row = 0; row < dataset->train.count; row++) {
        sum += inputs[3 * row];
        squares += inputs[3 * row] * inputs[3 * row];
    }
    assert_near(sum, 0, 1e-4);
    assert_near(squares, 80, 1e-3);
    dataset_close(dataset);
}

static void predicts_in_the_users_labels_and_units(void **state)
{
    write_text("train.csv", "x,y,kind,label\n1,10,cat,+1\n3,30,dog,-1\n,10,cat,+1\n2,30,dog,-1\n");
    struct dataset *classifier = OPEN("train.csv", .validation = "0");
    struct error error;
    const char *same_rows[] = {"Kind;Y;X\nDOG;20;2\ncat.;30;NA\n", "2,20,dog\n,30,cat\n",
                               "2,20,dog,\n,30,cat,1\n"};
    for (size_t i = 0; i < COUNT(same_rows); i++) {
        struct dataset *dataset = open_to_predict(classifier, same_rows[i], &error);
        AUTO_FREE float *inputs = gather_all(&dataset->test);
        assert_memory_equal(inputs, ((float[]){0, 1, 0, 0, 0, 1, 0, 0, 1, 1}), 10 * sizeof(float));
        assert_prints(dataset, (float[]){0.2F, 0.8F}, "+1\n");
        dataset_close(dataset);
    }
    assert_null(open_to_predict(classifier, "x,kind\n1,cat\n", &error));
    assert_contains(error.message, "the column \"y\" of the training data is missing");

    struct dataset *regressor = OPEN("train.csv", .target = "y,label", .validation = "0");
    struct dataset *dataset = open_to_predict(regressor, "x,kind\n1,cat\n", &error);
    assert_prints(dataset, (float[]){0.5F, -1}, "25,-1\n");
    dataset_close(dataset);
    dataset_close(regressor);
    dataset_close(classifier);
}

static void a_damaged_encoding_is_refused_or_harmless(void **state)
{
    write_people();
    struct dataset *trained = OPEN("people.csv");
    struct data_options options = {.source = "people.csv"};
    struct error error;
    for (size_t at = 0; at < trained->encoding_size; at++) {
        AUTO_FREE char *damaged = xmemdup(trained->encoding, trained->encoding_size);
        assert_null(dataset_open_to_predict(&options, damaged, at, &error));
        damaged[at] ^= 1 << at % 8;
        dataset_close(dataset_open_to_predict(&options, damaged, trained->encoding_size, &error));
    }
    dataset_close(trained);
}

static void faults_name_their_place(void **state)
{
    write_text("bad.csv", "x,y\n1.5,0\n2,1\n\n3,0\nabout 4,1\n5,0\n6,1\n");
    assert_refused("bad.csv: line 6, column 1 (x): expected a number, got \"about 4\"", "bad.csv");
    assert_refused("line 6, column 1 (x): expected a number", "bad.csv", .target = "x");
    write_people();
    assert_refused("\"bought\"", "people.csv", .target = "bougth");
    assert_refused("count from 1 to 6", "people.csv", .target = "0");
    assert_refused("line 2, column 6 (bought): expected a number", "people.csv",
                   .task = TASK_REGRESS);
    assert_refused("only one value", "people.csv", .target = "legs");
    assert_refused("a different value in most rows", "people.csv", .target = "name");
    assert_refused("none to train on", "people.csv", .validation = "100");
    assert_refused("--validation: expected a share", "people.csv", .validation = "1.5");
    assert_refused("--validation: expected a share", "people.csv", .validation = "100%");
    assert_refused("no test part", "people.csv", .test = true);
    assert_refused("did you mean \"fashion-mnist\"", "fashion_mnist");
    write_text("test.csv", "height,kind,bought\n1,cat,maybe\n");
    assert_refused("test.csv: line 2, column 3 (bought): no training row has the class \"maybe\"",
                   "people.csv", .test_source = "test.csv");
}

static void numbers_with_a_repeated_word_are_categories(void **state)
{
    write_rows("doors.csv", "id,x,doors,name,legs,y", 60, (const char *[]){"2", "4.0", "5+"});
    struct dataset *dataset = OPEN("doors.csv");
    assert_contains(dataset->account, "doors: category, 3 values (2, 4.0, 5+)");
    dataset_close(dataset);
}

static void addition_has_two_marks_and_their_mean(void **state)
{
    struct dataset *dataset = OPEN("addition:30:200", .validation = "0");
    assert_int_equal(dataset->steps, 32);
    AUTO_FREE float *inputs = gather_all(&dataset->train);
    double means[200], mean = 0;
    for (size_t row = 0; row < 200; row++) {
        const float (*steps)[2] = (void *)(inputs + row * dataset->train.width);
        double marks = 0;
        means[row] = 0;
        assert_in_range(dataset->train.lengths[row], 30, 32);
        for (size_t step = 0; step < dataset->steps; step++) {
            assert_true((steps[step][0] != 0) == (step < dataset->train.lengths[row]));
            marks += steps[step][1];
            means[row] += steps[step][0] * steps[step][1] / 2;
        }
        assert_near(marks, 2, 0);
        mean += means[row] / 200;
    }
    for (size_t row = 0; row < 200; row++)
        assert_near(dataset->train.targets[row] * dataset->target_scale[0], means[row] - mean,
                    1e-6);
    dataset_close(dataset);
    assert_refused("length of 10 or more", "addition:9");
    assert_refused("the limit is", "curves:99999999");
}

static void curves_are_thin_strokes_kept_as_bytes(void **state)
{
    struct dataset *dataset = OPEN("curves:100");
    assert_true(dataset->task == TASK_AUTOENCODE && dataset->unit_range);
    assert_int_equal(dataset->train.storage, STORAGE_BYTES);
    AUTO_FREE float *pixels = gather_all(&dataset->train);
    size_t count = dataset->train.count * dataset->outputs, inked = 0;
    float brightest = 0;
    for (size_t i = 0; i < count; i++) {
        inked += pixels[i] > 0;
        brightest = fmaxf(brightest, pixels[i]);
    }
    assert_near(brightest, 1, 0);
    assert_in_range(inked, count / 50, count / 8);
    dataset_close(dataset);
}

static void a_curve_never_turns_back(void **state)
{
    enum { SIDE = 28 };
    struct dataset *dataset = OPEN("curves:100");
    AUTO_FREE float *pixels = gather_all(&dataset->train);
    for (size_t picture = 0; picture < dataset->train.count; picture++) {
        for (size_t column = 0; column < SIDE; column++) {
            const float *top = pixels + picture * SIDE * SIDE + column;
            size_t strokes = top[0] > 0;
            for (size_t row = 1; row < SIDE; row++)
                strokes += top[row * SIDE] > 0 && top[(row - 1) * SIDE] == 0;
            assert_in_range(strokes, 0, 1);
        }
    }
    dataset_close(dataset);
}

int main()
{
    setenv("HPS_CACHE_MB", "0", true);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(says_what_each_column_was_taken_for),
        SCRATCH_TEST(each_class_gives_its_share_to_validation),
        SCRATCH_TEST(scales_come_from_the_training_rows_alone),
        SCRATCH_TEST(predicts_in_the_users_labels_and_units),
        SCRATCH_TEST(a_damaged_encoding_is_refused_or_harmless),
        SCRATCH_TEST(faults_name_their_place),
        SCRATCH_TEST(numbers_with_a_repeated_word_are_categories),
        SCRATCH_TEST(addition_has_two_marks_and_their_mean),
        SCRATCH_TEST(curves_are_thin_strokes_kept_as_bytes),
        SCRATCH_TEST(a_curve_never_turns_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
