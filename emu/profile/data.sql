-- What a run with --explain adds to schema.sql and objects.sql. The views at the end are public; see docs/caches.md.

CREATE TABLE cache (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,             -- 'l1d', 'l2', and 'l3' if there is one
    line_size INTEGER NOT NULL,
    sets INTEGER NOT NULL,
    ways INTEGER NOT NULL,
    latency INTEGER NOT NULL
);

-- What one instruction did to one object in one direction. Software prefetches have rows of their own.
-- From format 2, ids go by instruction, object and direction, and then with the most `stride_steps` first.
CREATE TABLE data_use (
    id INTEGER PRIMARY KEY,
    instruction INTEGER NOT NULL REFERENCES instruction,
    context INTEGER NOT NULL REFERENCES context,
    object INTEGER NOT NULL REFERENCES data_object,
    steps INTEGER NOT NULL,         -- from each access to the next
    stride INTEGER NOT NULL,        -- the commonest step, in bytes
    stride_steps INTEGER NOT NULL,  -- at least so many steps had that length
    last_address INTEGER NOT NULL,  -- in the run
    windows INTEGER NOT NULL,       -- runs of 64 changes of line. The next three add up, over all
    window_lines INTEGER NOT NULL,  -- windows, the different lines and sets in each
    window_l1d_sets INTEGER NOT NULL,
    window_l2_sets INTEGER NOT NULL,
    lines_fetched INTEGER NOT NULL, -- lines in L1D that it was the first to use
    bytes_used INTEGER NOT NULL,    -- of those lines, by any instruction, before they left L1D
    useful_prefetches INTEGER NOT NULL,
    late_prefetches INTEGER,        -- NULL with --untimed, when all that were used count as useful
    wasted_prefetches INTEGER NOT NULL,
    offset INTEGER NOT NULL,        -- of the first in its variable or block. The others are multiples of
    offset_step INTEGER NOT NULL,   -- this away. These two and the next are not in format 1
    size INTEGER NOT NULL,          -- of each, in bytes; 0 for a string or the like
    $COUNTS                         -- only loads, stores and the events of data accesses are not 0
);

-- Lines of `victim` that were pushed out for the sake of a use.
CREATE TABLE data_eviction (
    use INTEGER NOT NULL REFERENCES data_use,
    victim INTEGER NOT NULL REFERENCES data_object,
    l1d INTEGER NOT NULL,
    l2 INTEGER NOT NULL,
    PRIMARY KEY (use, victim)
) WITHOUT ROWID;

-- Accesses by how many other lines were used since their line's last use. A row covers the distances
-- from its own up to the next number with at most five significant bits.
CREATE TABLE reuse (
    scope INTEGER NOT NULL REFERENCES scope,
    context INTEGER NOT NULL REFERENCES context,
    distance INTEGER,               -- NULL for a line's first use
    accesses INTEGER NOT NULL
);

-- Data misses by band of neighbouring sets and by period of the run. Cells with none have no row.
CREATE TABLE set_pressure (
    cache INTEGER NOT NULL REFERENCES cache,
    band INTEGER NOT NULL,          -- from 0 to at most 63; each has sets / 64 sets, rounded up
    period INTEGER NOT NULL,        -- from 0 to at most 127; each has as many data accesses
    misses INTEGER NOT NULL,
    conflicts INTEGER NOT NULL
);

CREATE VIEW by_data AS
SELECT data_object.name, kind, file.path AS file, line, blocks, bytes,
       sum(bytes_used) * 1.0 / sum(lines_fetched) / (SELECT line_size FROM cache) AS line_use, $SUMS
FROM data_use
JOIN data_object ON data_object.id = data_use.object
LEFT JOIN file ON file.id = data_object.file
GROUP BY data_object.id;

CREATE VIEW by_access AS
SELECT function.name AS function, file.path AS file, instruction.line, instruction.address, instruction.text,
       data_object.name AS data, stride, stride_steps * 1.0 / steps AS stride_share,
       window_l1d_sets * 1.0 / windows AS l1d_sets, window_l2_sets * 1.0 / windows AS l2_sets,
       lines_fetched, bytes_used * 1.0 / lines_fetched / (SELECT line_size FROM cache) AS line_use,
       useful_prefetches, late_prefetches, wasted_prefetches, $SUMS
FROM data_use
JOIN data_object ON data_object.id = data_use.object
JOIN instruction ON instruction.id = data_use.instruction
JOIN scope ON scope.id = instruction.scope
JOIN function ON function.id = scope.function
LEFT JOIN file ON file.id = instruction.file
GROUP BY data_use.id;

CREATE VIEW by_eviction AS
SELECT evictor.name AS evictor, victim.name AS victim, sum(l1d) AS l1d_lines, sum(l2) AS l2_lines
FROM data_eviction
JOIN data_use ON data_use.id = data_eviction.use
JOIN data_object AS evictor ON evictor.id = data_use.object
JOIN data_object AS victim ON victim.id = data_eviction.victim
GROUP BY evictor.id, victim.id;

-- A fully associative LRU cache of N lines misses where the distance is NULL or at least N.
CREATE VIEW by_reuse AS
SELECT function.name AS function, region.name AS region, distance, sum(accesses) AS accesses
FROM reuse
JOIN scope ON scope.id = reuse.scope
JOIN function ON function.id = scope.function
JOIN context ON context.id = reuse.context
LEFT JOIN region ON region.id = context.region
GROUP BY function.id, region.id, distance;
