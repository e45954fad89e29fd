export const FLEET_SCHEMA = `
  -- Letters for other machines, kept until each has confirmed them.
  CREATE TABLE letters (machine TEXT NOT NULL, seq INTEGER NOT NULL, letter TEXT NOT NULL, UNIQUE (machine, seq)) STRICT;
`;
