-- What a run with --cores adds to schema.sql and objects.sql. The views at the end are public; see docs/cores.md.

CREATE TABLE core (
    id INTEGER PRIMARY KEY,         -- from 0, as the program numbers them
    slots INTEGER NOT NULL,         -- the cycles that it worked, as in other tables; 0 with --untimed
    instructions INTEGER NOT NULL
);

-- A cache line that went back and forth between cores; or all the other lines of one object that changed hands.
CREATE TABLE shared_line (
    id INTEGER PRIMARY KEY,
    address INTEGER,                -- in the run; NULL for the second kind
    size INTEGER NOT NULL
);

-- What one instruction did to one object in such a line. It has every coherence miss, but the other
-- accesses only for a while after each of the line's moves.
CREATE TABLE line_use (
    line INTEGER NOT NULL REFERENCES shared_line,
    instruction INTEGER NOT NULL REFERENCES instruction,
    context INTEGER NOT NULL REFERENCES context,
    object INTEGER NOT NULL REFERENCES data_object,
    offset INTEGER NOT NULL,        -- of the line, in the variable or block; below 0 if that starts within it
    read INTEGER NOT NULL,          -- a bit for each byte, or for each 64th of a longer line
    written INTEGER NOT NULL,
    accesses INTEGER NOT NULL,
    coherence_misses INTEGER NOT NULL
);

CREATE VIEW by_core AS
SELECT id AS core, slots * 1.0 / (SELECT width FROM run) AS cycles, instructions FROM core;

CREATE VIEW by_sharing AS
SELECT shared_line.address, data_object.name AS data, context.thread, file.path AS file, instruction.line,
       read, written, line_use.coherence_misses
FROM line_use
JOIN shared_line ON shared_line.id = line_use.line
JOIN data_object ON data_object.id = line_use.object
JOIN context ON context.id = line_use.context
JOIN instruction ON instruction.id = line_use.instruction
LEFT JOIN file ON file.id = instruction.file;
