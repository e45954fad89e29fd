export const FLEET_SCHEMA = `
  -- Letters for other machines, kept until each has confirmed them.
  CREATE TABLE letters (machine TEXT NOT NULL, seq INTEGER NOT NULL, letter TEXT NOT NULL, UNIQUE (machine, seq)) STRICT;

  -- The sessions that stand in for those of other machines.
  CREATE TABLE stand_ins (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    machine TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX stand_ins_by_machine ON stand_ins (machine);
`;
