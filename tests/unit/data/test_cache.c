#include "tests/unit/data/scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const char cats[] = "x,y\n1.5,cat\n2,dog\n3,cat\n4,dog\n";
static const char cows[] = "x,y\n1.5,cow\n2,dog\n3,cow\n4,dog\n";

static size_t count_entries()
{
    glob_t entries = {};
    glob("hps/*.data", 0, nullptr, &entries);
    size_t count = entries.gl_pathc;
    globfree(&entries);
    return count;
}

static void assert_classes(const char *path, const char *classes)
{
    struct dataset *dataset = OPEN(path);
    assert_contains(dataset->account, classes);
    dataset_close(dataset);
}

static void parallel_trials_parse_once(void **state)
{
    enum { TRIALS = 8 };
    write_text("pets.csv", cats);
    int watch = inotify_init1(IN_NONBLOCK);
    /* Like events in a row are merged, so closes are watched to keep the opens apart. */
    assert_true(inotify_add_watch(watch, "pets.csv", IN_OPEN | IN_CLOSE) >= 0);
    for (int i = 0; i < TRIALS; i++)
        if (fork() == 0)
            _exit(!dataset_open(&(struct data_options){.source = "pets.csv"}, &(struct error){}));
    for (int i = 0, status = 0; i < TRIALS; i++) {
        wait(&status);
        assert_int_equal(status, 0);
    }
    struct inotify_event events[2 * TRIALS];
    assert_int_equal(read(watch, events, sizeof events), 2 * sizeof *events);
    close(watch);
}

static void notices_a_change_that_keeps_size_and_time(void **state)
{
    write_text("pets.csv", cats);
    struct stat before;
    stat("pets.csv", &before);
    struct dataset *running = OPEN("pets.csv");
    write_text("pets.csv", cows);
    utimensat(AT_FDCWD, "pets.csv", (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    assert_classes("pets.csv", "(cow, dog)");
    assert_int_equal(count_entries(), 1);
    assert_contains(running->account, "(cat, dog)");
    dataset_close(running);
}

static void is_private_and_survives_damage(void **state)
{
    write_text("pets.csv", cats);
    mkdir("hps", 0755);
    assert_classes("pets.csv", "(cat, dog)");
    glob_t paths;
    assert_int_equal(glob("hps{,/*.data}", GLOB_BRACE, nullptr, &paths), 0);
    struct stat status;
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(stat(paths.gl_pathv[i], &status), 0);
        assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
    }
    assert_int_equal(truncate(paths.gl_pathv[1], status.st_size / 2), 0);
    assert_classes("pets.csv", "(cat, dog)");
    globfree(&paths);
}

static void drops_old_entries_past_its_limit(void **state)
{
    setenv("HPS_CACHE_MB", "1", true);
    const char *sets[] = {"curves:500", "curves:501", "curves:502", "curves:503"}; /* 0.4 MB each */
    for (size_t i = 0; i < COUNT(sets); i++) {
        dataset_close(OPEN(sets[i]));
        assert_int_equal(count_entries(), i ? 2 : 1);
    }
    unsetenv("HPS_CACHE_MB");
}

static void trains_on_when_the_disk_is_full(void **state)
{
    write_text("pets.csv", cats);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
    struct dataset *dataset =
        dataset_open(&(struct data_options){.source = "pets.csv"}, &(struct error){});
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_contains(dataset->account, "(cat, dog)");
    assert_int_equal(count_entries(), 0);
    dataset_close(dataset);
}

int main()
{
    unsetenv("HPS_CACHE_MB");
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(parallel_trials_parse_once),
        SCRATCH_TEST(notices_a_change_that_keeps_size_and_time),
        SCRATCH_TEST(is_private_and_survives_damage),
        SCRATCH_TEST(drops_old_entries_past_its_limit),
        SCRATCH_TEST(trains_on_when_the_disk_is_full),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
