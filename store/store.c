#include "core/file.h"
#include "core/memory.h"
#include "store/query.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

enum {
    BUSY_MILLISECONDS = 5000, /* someone's sqlite3 may hold a lock for a moment */
    /* Checked in a tenth of a second. In a larger file, damage is found on reading. */
    MOST_BYTES_CHECKED = 32 << 20,
};

/* A statement that was left between rows would hold its read lock. */
static void reset_statements(struct store *store)
{
    for (size_t i = 0; i < store->prepared_count; i++)
        if (sqlite3_stmt_busy(store->prepared[i].statement))
            sqlite3_reset(store->prepared[i].statement);
}

bool store_check(struct store *store, struct error *error)
{
    reset_statements(store);
    if (!store->failed)
        return true;
    *error = store->failure;
    store->failed = false;
    return false;
}

void store_begin(struct store *store)
{
    if (sqlite3_get_autocommit(store->database))
        EXECUTE(store, "BEGIN IMMEDIATE");
    store->has_steps = false;
}

void store_abandon(struct store *store)
{
    if (!sqlite3_get_autocommit(store->database))
        sqlite3_exec(store->database, "ROLLBACK", nullptr, nullptr, nullptr);
    store->failed = false;
}

bool store_commit(struct store *store, struct error *error)
{
    reset_statements(store);
    EXECUTE(store, "COMMIT");
    if (store_check(store, error))
        return true;
    store_abandon(store);
    return false;
}

/* A savepoint copies each page that changes. The first step, often the only one, needs none. */
void store_begin_step(struct store *store)
{
    if (store->has_steps)
        EXECUTE(store, "SAVEPOINT step");
}

void store_end_step(struct store *store, bool keep)
{
    reset_statements(store);
    if (store->has_steps) {
        if (!keep)
            EXECUTE(store, "ROLLBACK TO step");
        EXECUTE(store, "RELEASE step");
    } else if (keep) {
        store->has_steps = true;
    } else {
        EXECUTE(store, "ROLLBACK");
        store_begin(store);
    }
}

static int64_t read_number(struct store *store, const char *sql)
{
    struct row row = QUERY(store, sql);
    return next_row(&row) ? column_integer(&row) : 0;
}

/* Only reads. */
static bool inspect(struct store *store, int64_t *version, struct error *error)
{
    int64_t application = read_number(store, "PRAGMA application_id");
    int64_t tables = read_number(store, "SELECT count(*) FROM sqlite_master");
    int64_t pages = read_number(store, "PRAGMA page_count");
    bool is_small = pages * read_number(store, "PRAGMA page_size") <= MOST_BYTES_CHECKED;
    bool is_sound =
        !is_small || read_number(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)");
    *version = read_number(store, "PRAGMA user_version");
    if (!store_check(store, error))
        return false;
    if (!is_sound || *version < 0)
        return fail_as(error, ERROR_FAILED, "%s is damaged: restore a backup or move it away",
                       store->path);
    if (application != schema_application_id && (application || tables || *version))
        return fail_as(error, ERROR_FAILED, "%s is not an hps database; move it away", store->path);
    return *version <= schema_version ||
           fail_as(
               error, ERROR_FAILED,
               "%s was written by a newer hps (format %d, and this one reads up to %d); upgrade",
               store->path, (int)*version, (int)schema_version);
}

static bool set_up(struct store *store, struct error *error)
{
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    /* Even closing would write to a file that we may yet refuse. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    /* The shared memory of a write-ahead log does not work across a network. */
    if (file_is_remote(store->path))
        EXECUTE(store, "PRAGMA locking_mode = EXCLUSIVE");
    int64_t version;
    if (!inspect(store, &version, error))
        return false;
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    /* A commit writes a few rows in as many pages, so small pages make it quicker. */
    EXECUTE(store, "PRAGMA page_size = 1024");
    EXECUTE(store, "PRAGMA wal_autocheckpoint = 2000");
    EXECUTE(store, "PRAGMA journal_mode = WAL");
    EXECUTE(store, "PRAGMA synchronous = FULL");
    EXECUTE(store, "PRAGMA journal_size_limit = 16777216");
    EXECUTE(store, "PRAGMA foreign_keys = ON");
    EXECUTE(store, "PRAGMA temp_store = MEMORY");
    store_begin(store);
    schema_migrate(store, version);
    return store_commit(store, error);
}

/* SQLite would make the file readable by all. Its logs take the mode that the file has. */
static bool create_private(const char *path, int flags, struct error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | flags, 0600);
    if (file < 0 && errno == EEXIST)
        return fail_as(error, ERROR_CONFLICT, "%s exists already; name a new file", path);
    return file >= 0 ? close(file) == 0 : fail_errno(error, "cannot create %s", path);
}

struct store *store_open(const char *path, struct error *error)
{
    /* Counting takes a lock for each allocation. SQLite declines this once it is in use. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (!create_private(path, 0, error))
        return nullptr;
    struct store *store = NEW(struct store, 1);
    store->path = xstrdup(path);
    if (sqlite3_open_v2(path, &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        nullptr))
        store_fail(store);
    if (store_check(store, error) && set_up(store, error))
        return store;
    store_close(store);
    return nullptr;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    sqlite3_close(store->database);
    free(store->prepared);
    free(store->path);
    free(store);
}

static bool sync_path(const char *path, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (file >= 0 && fsync(file) == 0) || fail_errno(error, "cannot sync %s", path);
    if (file >= 0)
        close(file);
    return synced;
}

bool store_backup(struct store *store, const char *path, struct error *error)
{
    if (!create_private(path, O_EXCL, error))
        return false;
    EXECUTE(store, "VACUUM INTO ?", TEXT(path));
    AUTO_FREE char *folder = xstrdup(path);
    if (store_check(store, error) && sync_path(path, error) && sync_path(dirname(folder), error))
        return true;
    unlink(path);
    return fail_within(error, "no backup was made at %s", path);
}
