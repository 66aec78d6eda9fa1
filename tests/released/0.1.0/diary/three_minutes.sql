-- A diary as version 2 stores it.
PRAGMA application_id = 1131375730;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE contacts (
  collar TEXT NOT NULL,
  boot INTEGER NOT NULL,
  uptime_s REAL NOT NULL,  -- by the collar's clock
  utc_s REAL NOT NULL,     -- by the computer's, at the same moment
  PRIMARY KEY (collar, boot, uptime_s)
);
INSERT INTO "contacts" VALUES('0badcafe',7,120.0,1767225690.0);
CREATE TABLE events (
  minute INTEGER NOT NULL REFERENCES minutes,
  name TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (minute, name)
) WITHOUT ROWID;
INSERT INTO "events" VALUES(2,'jump',3);
CREATE TABLE labels (
  pet TEXT NOT NULL,
  utc_s REAL NOT NULL,
  model TEXT NOT NULL,
  label TEXT NOT NULL,
  confidence REAL NOT NULL
);
INSERT INTO "labels" VALUES('Tom',1767225690.0,'0000000a','resting',0.9);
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
INSERT INTO "minutes" VALUES(1,'Tom','0badcafe',1,0,6,0,'0000000a','unknown',NULL,NULL);
INSERT INTO "minutes" VALUES(2,'Tom','0badcafe',1,1,7,0,'0000000a','extended',1767225570.0,60.0);
INSERT INTO "minutes" VALUES(3,'Tom','0badcafe',1,2,7,60,'0000000a','extended',1767225630.0,60.0);
CREATE TABLE pets (
  name TEXT PRIMARY KEY,
  simulated INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "pets" VALUES('Tom',0);
CREATE TABLE quarters (
  pet TEXT NOT NULL,
  quarter INTEGER NOT NULL,  -- since 1970 in UTC
  model TEXT NOT NULL,
  is_event INTEGER NOT NULL,
  name TEXT NOT NULL,
  amount REAL NOT NULL,      -- real seconds, or a count
  PRIMARY KEY (pet, quarter, model, is_event, name)
) WITHOUT ROWID;
INSERT INTO "quarters" VALUES('Tom',1963583,'0000000a',0,'walking',30.0);
INSERT INTO "quarters" VALUES('Tom',1963583,'0000000a',1,'jump',3.0);
INSERT INTO "quarters" VALUES('Tom',1963584,'0000000a',0,'off',15.0);
INSERT INTO "quarters" VALUES('Tom',1963584,'0000000a',0,'resting',45.0);
INSERT INTO "quarters" VALUES('Tom',1963584,'0000000a',0,'walking',30.0);
CREATE TABLE totals (
  minute INTEGER NOT NULL REFERENCES minutes,
  label TEXT NOT NULL,
  seconds INTEGER NOT NULL,
  PRIMARY KEY (minute, label)
) WITHOUT ROWID;
INSERT INTO "totals" VALUES(1,'resting',60);
INSERT INTO "totals" VALUES(2,'walking',60);
INSERT INTO "totals" VALUES(3,'off',15);
INSERT INTO "totals" VALUES(3,'resting',45);
CREATE INDEX minutes_by_time ON minutes (pet, start_utc_s);
CREATE INDEX minutes_to_retime ON minutes (collar, boot) WHERE timing != 'between';
COMMIT;
