/* The tables. Migration N takes a database from version N to N + 1. Once released, a migration
 * never changes: add another, and a fixture to tests/system/databases. SQLite keeps the comments,
 * so `.schema` shows them to users. */
#include "core/memory.h"
#include "store/query.h"

static const char *const migrations[] = {
    "CREATE TABLE studies (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  name TEXT UNIQUE, -- NULL while a deleted study is being cleared away\n"
    "  spec TEXT NOT NULL,\n"
    "  seed INTEGER NOT NULL,\n"
    "  cwd TEXT,\n"
    "  created REAL NOT NULL);\n"

    "CREATE TABLE environments ( -- private: apart, so that no casual query shows them\n"
    "  study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,\n"
    "  variables TEXT NOT NULL);\n"

    "CREATE TABLE progress ( -- what changes with each trial\n"
    "  study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,\n"
    "  state TEXT NOT NULL, reason TEXT NOT NULL, warning TEXT NOT NULL,\n"
    "  revision INTEGER NOT NULL, seconds REAL NOT NULL,\n"
    "  queued INTEGER NOT NULL, running INTEGER NOT NULL, complete INTEGER NOT NULL,\n"
    "  pruned INTEGER NOT NULL, failed INTEGER NOT NULL, cancelled INTEGER NOT NULL,\n"
    "  best_trial INTEGER NOT NULL, best_loss REAL,\n"
    "  budget_trials INTEGER NOT NULL, budget_seconds REAL NOT NULL,\n"
    "  forgiven INTEGER NOT NULL, used_up INTEGER NOT NULL);\n"

    "CREATE TABLE trials (\n"
    "  study INTEGER NOT NULL REFERENCES studies,\n"
    "  trial INTEGER NOT NULL,\n"
    "  state TEXT NOT NULL,\n"
    "  params TEXT NOT NULL, -- JSON, as are metrics and command\n"
    "  value, -- a number, or a JSON list for several objectives\n"
    "  loss REAL, -- the first objective, less being better; only if complete and feasible\n"
    "  metrics TEXT, step REAL, line TEXT, error TEXT,\n"
    "  seconds REAL, started REAL, finished REAL,\n"
    "  finish_order INTEGER, lost INTEGER NOT NULL,\n"
    "  folder TEXT, command TEXT, token TEXT, seed INTEGER NOT NULL, told INTEGER NOT NULL,\n"
    "  UNIQUE (study, trial));\n"
    "CREATE INDEX trials_by_loss ON trials (study, loss, trial) WHERE loss IS NOT NULL;\n"
    "CREATE INDEX trials_by_finish ON trials (study, finish_order);\n"

    "CREATE TABLE reports (\n"
    "  study INTEGER NOT NULL, trial INTEGER NOT NULL, number INTEGER NOT NULL,\n"
    "  step REAL NOT NULL, metrics TEXT NOT NULL,\n"
    "  PRIMARY KEY (study, trial, number),\n"
    "  FOREIGN KEY (study, trial) REFERENCES trials (study, trial) ON DELETE CASCADE)\n"
    "  WITHOUT ROWID;\n"

    "CREATE TABLE attempts ( -- from before a process starts until it is known to be gone\n"
    "  folder TEXT PRIMARY KEY,\n"
    "  study INTEGER NOT NULL REFERENCES studies, trial INTEGER NOT NULL,\n"
    "  executor TEXT NOT NULL, cpus INTEGER NOT NULL, gpus TEXT NOT NULL,\n"
    "  journal_read INTEGER NOT NULL) WITHOUT ROWID;\n"

    "CREATE VIEW results AS -- complete, feasible trials; ORDER BY loss puts the best first\n"
    "  SELECT name AS study, trial, params, value, loss, metrics, seconds\n"
    "  FROM trials JOIN studies ON studies.id = trials.study\n"
    "  WHERE loss IS NOT NULL AND name IS NOT NULL;\n",

    "ALTER TABLE progress ADD COLUMN space_since INTEGER NOT NULL DEFAULT 0;",

    "ALTER TABLE trials ADD COLUMN given_up INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE trials ADD COLUMN second_try INTEGER NOT NULL DEFAULT 0;"
    "UPDATE trials SET given_up = 1 WHERE state = 'failed' AND error GLOB 'lost [0-9]* times, *';",

    "ALTER TABLE progress ADD COLUMN length_since INTEGER NOT NULL DEFAULT 0;",
};

const int64_t schema_version = COUNT(migrations);
const int64_t schema_application_id = 0x68707364; /* "hpsd" */

void schema_migrate(struct store *store, int64_t from)
{
    for (int64_t version = from; version < schema_version && !store->failed; version++) {
        AUTO_FREE char *script =
            xasprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;",
                      migrations[version], (int)schema_application_id, (int)version + 1);
        if (sqlite3_exec(store->database, script, nullptr, nullptr, nullptr) != SQLITE_OK)
            store_fail(store);
    }
}
