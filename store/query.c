#include "store/query.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <math.h>
#include <string.h>

void store_fail(struct store *store)
{
    if (store->failed)
        return;
    store->failed = true;
    int code = sqlite3_errcode(store->database) & 0xff,
        cause = sqlite3_system_errno(store->database);
    fail_as(&store->failure, ERROR_FAILED, "%s: %s", store->path, sqlite3_errmsg(store->database));
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        fail_as(&store->failure, ERROR_FAILED,
                "%s; it is damaged: restore a backup or move it away", store->failure.message);
    else if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        fail_as(&store->failure, ERROR_FAILED, "%s (%s)", store->failure.message, strerror(cause));
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    for (size_t i = 0; i < store->prepared_count; i++)
        if (store->prepared[i].sql == sql)
            return store->prepared[i].statement;
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v3(store->database, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                           nullptr)) {
        store_fail(store);
        return nullptr;
    }
    RESERVE(store->prepared, store->prepared_capacity, store->prepared_count + 1);
    store->prepared[store->prepared_count++] = (struct prepared){sql, statement};
    return statement;
}

static int bind(sqlite3_stmt *statement, int place, const struct value *value)
{
    switch (value->type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case VALUE_REAL:
        return sqlite3_bind_double(statement, place, value->real);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_TRANSIENT);
    case VALUE_JSON:
        break;
    }
    /* A lone number stays one, so that SQL can compare it. */
    if (json_is_number(value->json) || json_is_null(value->json) || !value->json)
        return sqlite3_bind_double(statement, place, json_number_or_nan(value->json));
    return sqlite3_bind_text(statement, place, json_text(value->json), -1, free);
}

struct row query(struct store *store, const char *sql, const struct value *values)
{
    sqlite3_stmt *statement = store->failed ? nullptr : prepare(store, sql);
    sqlite3_reset(statement);
    for (int i = 0; statement && i < sqlite3_bind_parameter_count(statement); i++)
        if (bind(statement, i + 1, &values[i]) != SQLITE_OK)
            store_fail(store);
    return (struct row){.store = store, .statement = statement};
}

bool next_row(struct row *row)
{
    if (row->store->failed)
        return false;
    row->column = 0;
    int result = sqlite3_step(row->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        store_fail(row->store);
    return result == SQLITE_ROW;
}

int64_t execute(struct row row)
{
    while (next_row(&row))
        continue;
    return row.store->failed ? 0 : sqlite3_changes(row.store->database);
}

int64_t column_integer(struct row *row)
{
    return sqlite3_column_int64(row->statement, row->column++);
}

double column_real(struct row *row)
{
    int column = row->column++;
    return sqlite3_column_type(row->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(row->statement, column);
}

const char *column_text(struct row *row)
{
    return (const char *)sqlite3_column_text(row->statement, row->column++);
}

static void fail_damaged(struct row *row)
{
    row->store->failed = true;
    fail_as(&row->store->failure, ERROR_FAILED, "%s is damaged: a stored \"%s\" cannot be read",
            row->store->path, sqlite3_column_name(row->statement, row->column - 1));
}

json_t *column_json(struct row *row)
{
    const char *text = column_text(row);
    json_t *json = text ? json_loads(text, 0, nullptr) : nullptr;
    if (text && !json)
        fail_damaged(row);
    return json;
}

const char *column_json_text(struct row *row)
{
    const char *text = column_text(row);
    bool is_valid = sqlite3_column_int(row->statement, row->column);
    if (!is_valid)
        fail_damaged(row);
    row->column++;
    return is_valid ? text : "null";
}

int column_choice(struct row *row, const char *const *names, size_t count)
{
    const char *text = column_text(row);
    int index = text ? name_index(text, names, count) : -1;
    if (index < 0)
        fail_damaged(row);
    return index < 0 ? 0 : index;
}
