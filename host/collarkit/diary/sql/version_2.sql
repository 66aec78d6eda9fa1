-- The first released format. A new diary runs this script and then each later one.
CREATE TABLE contacts (
  collar TEXT NOT NULL,
  boot INTEGER NOT NULL,
  uptime_s REAL NOT NULL,  -- by the collar's clock
  utc_s REAL NOT NULL,     -- by the computer's, at the same moment
  PRIMARY KEY (collar, boot, uptime_s)
);
CREATE TABLE minutes (
  id INTEGER PRIMARY KEY,
  pet TEXT NOT NULL,
  collar TEXT NOT NULL,
  log INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  boot INTEGER NOT NULL,
  uptime_s INTEGER NOT NULL,
  model TEXT NOT NULL,
  timing TEXT NOT NULL CHECK (timing IN ('between', 'extended', 'unknown')),
  start_utc_s REAL,
  length_s REAL,
  UNIQUE (collar, log, sequence)
);
CREATE INDEX minutes_by_time ON minutes (pet, start_utc_s);
CREATE INDEX minutes_to_retime ON minutes (collar, boot) WHERE timing != 'between';
CREATE TABLE totals (
  minute INTEGER NOT NULL REFERENCES minutes,
  label TEXT NOT NULL,
  seconds INTEGER NOT NULL,
  PRIMARY KEY (minute, label)
) WITHOUT ROWID;
CREATE TABLE events (
  minute INTEGER NOT NULL REFERENCES minutes,
  name TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (minute, name)
) WITHOUT ROWID;
CREATE TABLE labels (
  pet TEXT NOT NULL,
  utc_s REAL NOT NULL,
  model TEXT NOT NULL,
  label TEXT NOT NULL,
  confidence REAL NOT NULL
);
CREATE TABLE pets (
  name TEXT PRIMARY KEY,
  simulated INTEGER NOT NULL DEFAULT 0
);
-- The minutes summed by the quarter of an hour, so that years can be read at once. In every time
-- zone, days and hours begin on a quarter.
CREATE TABLE quarters (
  pet TEXT NOT NULL,
  quarter INTEGER NOT NULL,  -- since 1970 in UTC
  model TEXT NOT NULL,
  is_event INTEGER NOT NULL,
  name TEXT NOT NULL,
  amount REAL NOT NULL,      -- real seconds, or a count
  PRIMARY KEY (pet, quarter, model, is_event, name)
) WITHOUT ROWID;
