/* Inside the store: statements that are prepared once, and values that are always bound. */
#pragma once

#include "core/json.h"
#include "store/store.h"

#include <sqlite3.h>
#include <stdint.h>

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct store {
    sqlite3 *database;
    char *path;
    struct prepared *prepared;
    size_t prepared_count, prepared_capacity;
    bool has_steps; /* that were kept, in this transaction */
    bool failed;
    struct error failure;
};

/* NaN and null pointers are stored as NULL, and come back as they went. */
struct value {
    enum { VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_JSON } type;
    union {
        int64_t integer;
        double real;
        const char *text;
        const json_t *json;
    };
};
#define INTEGER(x) ((struct value){VALUE_INTEGER, .integer = (x)})
#define REAL(x) ((struct value){VALUE_REAL, .real = (x)})
#define TEXT(x) ((struct value){VALUE_TEXT, .text = (x)})
#define JSON(x) ((struct value){VALUE_JSON, .json = (x)})

/* Its columns are read in order, each by the next column_* call. */
struct row {
    struct store *store;
    sqlite3_stmt *statement;
    int column;
};

/* `sql` is a literal, since its address names the statement. There is a value for each `?`. */
#define QUERY(store, sql, ...)                                                                     \
    query(store, sql, (const struct value[]){INTEGER(0), __VA_ARGS__} + 1)
#define EXECUTE(store, ...) execute(QUERY(store, __VA_ARGS__))

struct row query(struct store *store, const char *sql, const struct value *values);
bool next_row(struct row *row);

/* Returns how many rows changed. */
int64_t execute(struct row row);

int64_t column_integer(struct row *row);
double column_real(struct row *row);
const char *column_text(struct row *row); /* until the next row */
json_t *column_json(struct row *row);
const char *column_json_text(struct row *row); /* takes two columns: x, json_valid(x) */
int column_choice(struct row *row, const char *const *names, size_t count);

/* Records SQLite's account of what went wrong, unless a failure is recorded already. */
void store_fail(struct store *store);

/* Brings the tables to today's version, within a transaction. */
void schema_migrate(struct store *store, int64_t from);
extern const int64_t schema_version, schema_application_id;
