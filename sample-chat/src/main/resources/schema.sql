-- H2 commits each CREATE by itself, so every statement here is safe to repeat, and the version comes last.
-- Each version only adds to the one before, so this script also upgrades a database.

CREATE TABLE IF NOT EXISTS room (
  name VARCHAR PRIMARY KEY,
  topic VARCHAR NOT NULL,
  position INT NOT NULL
);
MERGE INTO room VALUES
  ('lobby', 'Say hello', 1),
  ('builds', 'What the build machines have to report', 2),
  ('random', 'Everything else', 3);

-- What a room shows. A row is a message, or this server's note or warning.
CREATE TABLE IF NOT EXISTS history (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  room VARCHAR NOT NULL REFERENCES room,
  envelope VARBINARY,
  note VARCHAR,
  warning VARCHAR
);
CREATE INDEX IF NOT EXISTS newest_history ON history (room, id DESC);

-- The id that a client gave its message, by which a retry is known.
CREATE TABLE IF NOT EXISTS post (
  id VARCHAR PRIMARY KEY,
  entry BIGINT NOT NULL REFERENCES history
);

-- Envelopes from other servers, for rooms that nobody has opened since. Even the room is only a claim.
CREATE TABLE IF NOT EXISTS unverified (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  room VARCHAR NOT NULL REFERENCES room,
  envelope VARBINARY NOT NULL
);

-- Our envelopes that a peer has not yet acknowledged.
CREATE TABLE IF NOT EXISTS outgoing (
  id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  peer VARCHAR NOT NULL,
  envelope VARBINARY NOT NULL
);

INSERT INTO schema_version VALUES (2);
