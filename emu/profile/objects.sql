-- The program's data, for a run with --explain or --cores.

-- An array has an element, a struct has members, and other types have neither. Those of a type come before it.
-- Format 1 has no types.
CREATE TABLE data_type (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    element INTEGER REFERENCES data_type
);

CREATE TABLE data_member (
    parent INTEGER NOT NULL REFERENCES data_type,
    name TEXT NOT NULL,             -- empty for a base class
    offset INTEGER NOT NULL,
    size INTEGER NOT NULL,
    type INTEGER NOT NULL REFERENCES data_type
);

-- A variable; all the blocks or mappings that one line of the program asked for; or a stack. Made-up
-- names are in brackets.
CREATE TABLE data_object (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,             -- 'variable', 'heap', 'mapping', 'stack' or 'other'
    name TEXT NOT NULL,
    file INTEGER REFERENCES file,   -- where it was allocated
    line INTEGER,
    blocks INTEGER NOT NULL,        -- these two count all that were ever allocated; 0 if unknown
    bytes INTEGER NOT NULL,
    type INTEGER REFERENCES data_type -- inferred, unless it is a variable; a block may hold an array of it
);
