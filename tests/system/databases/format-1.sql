PRAGMA application_id = 1752200036;
PRAGMA user_version = 1;
CREATE TABLE studies (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE, -- NULL while a deleted study is being cleared away
  spec TEXT NOT NULL,
  seed INTEGER NOT NULL,
  cwd TEXT,
  created REAL NOT NULL);
INSERT INTO studies VALUES (1, 'run', '{"name":"run","seed":1,"parameters":{"x":{"type":"float","low":0,"high":1}},"command":["sh","-c","echo step 1 loss=9; echo step 2 loss=$1; exit $(($2 == 1))","sh","{x}","{trial}"],"objective":{"metric":"loss","goal":"minimize"},"sampler":"random","budget":{"trials":2},"parallel":1}', 1, '/', 1798881698.118);
INSERT INTO studies VALUES (2, 'asked', '{"name":"asked","seed":2,"parameters":{"kind":["a","b"],"x":{"type":"float","low":0,"high":1,"when":{"kind":"a"}}},"constraints":[{"metric":"value","min":0}]}', 2, '/', 1798881698.237);
CREATE TABLE environments ( -- private: apart, so that no casual query shows them
  study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
  variables TEXT NOT NULL);
INSERT INTO environments VALUES (1, '{"PATH":"/usr/bin:/bin"}');
CREATE TABLE progress ( -- what changes with each trial
  study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
  state TEXT NOT NULL, reason TEXT NOT NULL, warning TEXT NOT NULL,
  revision INTEGER NOT NULL, seconds REAL NOT NULL,
  queued INTEGER NOT NULL, running INTEGER NOT NULL, complete INTEGER NOT NULL,
  pruned INTEGER NOT NULL, failed INTEGER NOT NULL, cancelled INTEGER NOT NULL,
  best_trial INTEGER NOT NULL, best_loss REAL,
  budget_trials INTEGER NOT NULL, budget_seconds REAL NOT NULL,
  forgiven INTEGER NOT NULL, used_up INTEGER NOT NULL);
INSERT INTO progress VALUES (1, 'done', 'the budget of trials is used up', '', 0, 0.08966014800080302, 0, 0, 1, 0, 1, 0, 0, 0.40301438395063927, 2, 0.0, 0, 0);
INSERT INTO progress VALUES (2, 'running', '', '', 0, 0.18623616799686715, 1, 1, 2, 1, 1, 0, 0, 0.1, 0, 0.0, 0, 0);
CREATE TABLE trials (
  study INTEGER NOT NULL REFERENCES studies,
  trial INTEGER NOT NULL,
  state TEXT NOT NULL,
  params TEXT NOT NULL, -- JSON, as are metrics and command
  value, -- a number, or a JSON list for several objectives
  loss REAL, -- the first objective, less being better; only if complete and feasible
  metrics TEXT, step REAL, line TEXT, error TEXT,
  seconds REAL, started REAL, finished REAL,
  finish_order INTEGER, lost INTEGER NOT NULL,
  folder TEXT, command TEXT, token TEXT, seed INTEGER NOT NULL, told INTEGER NOT NULL,
  UNIQUE (study, trial));
INSERT INTO trials VALUES (1, 0, 'complete', '{"x":0.40301438395063927}', 0.40301438395063927, 0.40301438395063927, '{"loss":0.40301438395063927}', 2.0, 'step 2 loss=0.40301438395063927', NULL, 0.009, 1798881698.131, 1798881698.165, 1, 0, 'trials/1-1798881698118/0-c7929a80a791', '["sh","-c","echo step 1 loss=9; echo step 2 loss=$1; exit $(($2 == 1))","sh","0.40301438395063927","0"]', NULL, 1313791622, 0);
INSERT INTO trials VALUES (1, 1, 'failed', '{"x":0.5769105472639967}', 0.5769105472639967, NULL, '{"loss":0.5769105472639967}', 2.0, 'step 2 loss=0.5769105472639967', 'exit status 1; the output ended:
step 1 loss=9
step 2 loss=0.5769105472639967', 0.019, 1798881698.166, 1798881698.222, 2, 0, 'trials/1-1798881698118/1-da2e3f6ea2cd', '["sh","-c","echo step 1 loss=9; echo step 2 loss=$1; exit $(($2 == 1))","sh","0.5769105472639967","1"]', NULL, 721165265, 0);
INSERT INTO trials VALUES (2, 0, 'complete', '{"kind":"a","x":0.5}', 0.1, 0.1, '{"value":0.1}', 0.5, NULL, NULL, 0.028, 1798881698.253, 1798881698.281, 1, 0, NULL, NULL, NULL, 1053419863, 4236382485991759759);
INSERT INTO trials VALUES (2, 1, 'complete', '{"kind":"a","x":0.3181573675781535}', -1.0, NULL, '{"value":-1}', 0.5, NULL, NULL, 0.007, 1798881698.297, 1798881698.304, 2, 0, NULL, NULL, NULL, 884505643, 4041420113085468195);
INSERT INTO trials VALUES (2, 2, 'failed', '{"kind":"b"}', NULL, NULL, '{"value":null}', 0.5, NULL, 'value was NaN or infinite', 0.026, 1798881698.317, 1798881698.343, 3, 0, NULL, NULL, NULL, 1507008102, 2273102113925849957);
INSERT INTO trials VALUES (2, 3, 'pruned', '{"kind":"a","x":0.49364228076736205}', 2.0, NULL, '{"value":2}', 0.5, NULL, NULL, 0.037, 1798881698.345, 1798881698.382, 4, 0, NULL, NULL, NULL, 103524068, 8373661141783672591);
INSERT INTO trials VALUES (2, 4, 'running', '{"kind":"a","x":0.0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1798881698.385, NULL, NULL, 0, NULL, NULL, 't', 395321035, 0);
INSERT INTO trials VALUES (2, 5, 'queued', '{"kind":"a","x":0.3}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, 2094110728, 0);
CREATE INDEX trials_by_loss ON trials (study, loss, trial) WHERE loss IS NOT NULL;
CREATE INDEX trials_by_finish ON trials (study, finish_order);
CREATE TABLE reports (
  study INTEGER NOT NULL, trial INTEGER NOT NULL, number INTEGER NOT NULL,
  step REAL NOT NULL, metrics TEXT NOT NULL,
  PRIMARY KEY (study, trial, number),
  FOREIGN KEY (study, trial) REFERENCES trials (study, trial) ON DELETE CASCADE)
  WITHOUT ROWID;
INSERT INTO reports VALUES (1, 0, 1, 1.0, '{"loss":9.0}');
INSERT INTO reports VALUES (1, 0, 2, 2.0, '{"loss":0.40301438395063927}');
INSERT INTO reports VALUES (1, 1, 1, 1.0, '{"loss":9.0}');
INSERT INTO reports VALUES (1, 1, 2, 2.0, '{"loss":0.5769105472639967}');
INSERT INTO reports VALUES (2, 0, 1, 0.5, '{"value":3}');
INSERT INTO reports VALUES (2, 1, 1, 0.5, '{"value":3}');
INSERT INTO reports VALUES (2, 2, 1, 0.5, '{"value":3}');
INSERT INTO reports VALUES (2, 3, 1, 0.5, '{"value":3}');
CREATE TABLE attempts ( -- from before a process starts until it is known to be gone
  folder TEXT PRIMARY KEY,
  study INTEGER NOT NULL REFERENCES studies, trial INTEGER NOT NULL,
  executor TEXT NOT NULL, cpus INTEGER NOT NULL, gpus TEXT NOT NULL,
  journal_read INTEGER NOT NULL) WITHOUT ROWID;
CREATE VIEW results AS -- complete, feasible trials; ORDER BY loss puts the best first
  SELECT name AS study, trial, params, value, loss, metrics, seconds
  FROM trials JOIN studies ON studies.id = trials.study
  WHERE loss IS NOT NULL AND name IS NOT NULL;
