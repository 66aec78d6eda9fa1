-- From version 2 to 3. docs/diary.md describes the tables.
CREATE TABLE new_minutes (
  id INTEGER PRIMARY KEY,
  pet TEXT NOT NULL,
  collar TEXT NOT NULL,
  log INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  boot INTEGER NOT NULL,
  uptime_s INTEGER NOT NULL,
  model TEXT NOT NULL,
  timing TEXT NOT NULL CHECK (timing IN ('between', 'extended', 'estimated', 'unknown')),
  start_utc_s REAL,
  length_s REAL,
  uncertainty_s REAL,                  -- of an estimated start, either way
  not_worn INTEGER NOT NULL DEFAULT 0, -- it began a long stillness, so it counts as off
  UNIQUE (collar, log, sequence)
);
INSERT INTO new_minutes SELECT *, NULL, 0 FROM minutes;
DROP TABLE minutes;
ALTER TABLE new_minutes RENAME TO minutes;
CREATE INDEX minutes_by_time ON minutes (pet, start_utc_s);
CREATE INDEX minutes_to_retime ON minutes (collar, boot) WHERE timing != 'between';
CREATE INDEX minutes_estimated ON minutes (pet, start_utc_s) WHERE timing = 'estimated';

-- Version 2 counted events in bouts, which have no seconds.
ALTER TABLE events ADD COLUMN seconds INTEGER;
-- 0 is an activity's seconds, 1 an event's bouts, 2 an event's count, and 3 an event's seconds.
ALTER TABLE quarters RENAME COLUMN is_event TO kind;

ALTER TABLE contacts ADD COLUMN trusted INTEGER NOT NULL DEFAULT 1;
ALTER TABLE contacts ADD COLUMN by_owner INTEGER NOT NULL DEFAULT 0;

-- Each board keeps one log at a time, so two logs that overlap in time are two boards.
CREATE TABLE logs (
  id INTEGER PRIMARY KEY,
  collar TEXT NOT NULL,
  log INTEGER NOT NULL,
  name TEXT NOT NULL,                -- the collar's
  pet TEXT NOT NULL,                 -- who gets its next minutes
  chosen INTEGER NOT NULL DEFAULT 0, -- the owner named that pet
  apart_from INTEGER REFERENCES logs,
  battery_utc_s REAL,                -- when the collar last told of its cell
  battery_uptime_s REAL,
  battery_mv INTEGER,                -- NULL with no divider, and 0 if that shows no cell
  battery_flat INTEGER,
  UNIQUE (collar, log)
);
-- With max(), SQLite takes the other columns from the same row, which is the latest minute.
INSERT INTO logs (collar, log, name, pet)
SELECT collar, log, pet, pet FROM (SELECT *, max(id) AS latest FROM minutes GROUP BY collar, log)
ORDER BY latest;
UPDATE logs SET chosen = 1
WHERE pet IN (SELECT pet FROM logs GROUP BY 1 HAVING count(DISTINCT collar) > 1);

CREATE TABLE boots (
  id INTEGER PRIMARY KEY,
  log_id INTEGER NOT NULL REFERENCES logs,
  boot INTEGER NOT NULL,
  sequence INTEGER NOT NULL, -- where it starts in the log
  from_uptime_s REAL NOT NULL,
  to_uptime_s REAL NOT NULL,
  timing TEXT NOT NULL DEFAULT 'unknown' CHECK (timing IN ('met', 'estimated', 'unknown')),
  earliest_utc_s REAL,       -- it began no earlier than this
  latest_utc_s REAL,         -- and ended no later than this
  UNIQUE (log_id, boot)
);
INSERT INTO boots (log_id, boot, sequence, from_uptime_s, to_uptime_s)
SELECT logs.id, boot, min(sequence), min(uptime_s), max(uptime_s) + 60
FROM minutes JOIN logs USING (collar, log) GROUP BY 1, 2
-- An UNO's minutes have a time without any contact, and keep it.
HAVING NOT count(start_utc_s) OR (collar, boot) IN (SELECT collar, boot FROM contacts)
ORDER BY 1, 3;

CREATE TABLE models (
  id TEXT PRIMARY KEY,
  activity_id TEXT NOT NULL -- the same for models that differ only in their events
);
CREATE TABLE model_names (
  id INTEGER PRIMARY KEY,
  model TEXT NOT NULL REFERENCES models,
  kind INTEGER NOT NULL, -- as in quarters
  name TEXT NOT NULL,
  UNIQUE (model, kind, name)
);
CREATE TABLE left_out (
  id INTEGER PRIMARY KEY,
  pet TEXT NOT NULL,
  from_utc_s REAL NOT NULL,
  to_utc_s REAL NOT NULL,
  reason TEXT NOT NULL
);

-- Version 2 did not mark an emulator's minutes, but by default it gave them this name.
UPDATE pets SET simulated = 1 WHERE name = 'emulated';
