-- The profile, format 2. The by_* views at the end are the public interface; see docs/profile.md.
--
-- The writer expands two marks, over the events that the run counted (the `event` table):
--   $COUNTS  a column for each, in the order of `event.id`: cycles INTEGER, instructions INTEGER, ...
--   $SUMS    the sum of each such column, with time turned from slots into cycles
--
-- In tables, `cycles` and its causes are whole retire slots: divide by `run.width` for cycles.
-- Every charge has a context and two owners, an instruction and a call path. So for any context,
-- instruction_cost, scope_cost and path_cost each add up to the context's own counts, unless threads
-- were pooled: see `context`.
-- Ids but those of events count from 1 with no gaps, and a parent's is lower than its children's.
-- Addresses are those in the module's file: add `module.base` for the address in the run.

PRAGMA application_id = 0x4379636c; -- "Cycl"
PRAGMA user_version = 2;

-- One row.
CREATE TABLE run (
    version TEXT NOT NULL,          -- Cyclometer's
    rules INTEGER NOT NULL,         -- the version of the counting rules
    cold INTEGER NOT NULL,          -- 1 if each region began with empty caches and predictors
    command TEXT NOT NULL,          -- the program and its arguments, quoted for a shell
    isa TEXT NOT NULL,              -- the model's cpu.isa
    cpu TEXT NOT NULL,              -- the model's name
    accuracy TEXT NOT NULL,         -- a sentence on the model's error against hardware
    model_digest TEXT NOT NULL,
    model TEXT NOT NULL,            -- the model's values, with --set applied
    width INTEGER NOT NULL,         -- retire slots in a cycle
    frequency INTEGER NOT NULL,     -- in hertz
    complete INTEGER NOT NULL,      -- 1 if the program ran to its own exit, or to the last of `max_visits`
    ending TEXT NOT NULL,           -- how it ended, as a phrase
    exit_status INTEGER NOT NULL,
    guessed_instructions INTEGER NOT NULL, -- executed instructions that had only a default cost
    -- Format 1 lacks the rest.
    measured TEXT,                  -- the name given to --measure; NULL if all of the run was counted
    max_visits INTEGER,             -- from --visits
    warm_up INTEGER,                -- instructions before each visit that warmed the caches; NULL for all
    skipped_instructions INTEGER NOT NULL, -- those that ran and were not counted
    cores INTEGER NOT NULL,
    elapsed_cycles INTEGER,         -- whole ones, over all that was counted; NULL with --untimed
    spin_slots INTEGER NOT NULL     -- the part of `cycles` in loops that only wait for another thread
);

-- What a reader of the numbers should know, a sentence each: a limit met, an unbalanced bookmark.
CREATE TABLE note (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    -- Format 1 lacks the rest.
    name TEXT NOT NULL,             -- the kind of warning, such as 'region_unended'
    region TEXT,                    -- the one that it is about, if any
    function INTEGER REFERENCES function -- likewise
);

CREATE TABLE event (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    meaning TEXT NOT NULL,
    is_time INTEGER NOT NULL        -- counted in slots
);

-- The code

-- A file that was mapped as code, whether or not it ran; or '[generated]', for code from no file.
CREATE TABLE module (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,             -- the last part of the path
    path TEXT,
    base INTEGER NOT NULL,          -- the load bias, the first time that it was loaded
    build_id TEXT,                  -- in hexadecimal
    is_program INTEGER NOT NULL,    -- an executable, as against a library or the dynamic linker
    has_symbols INTEGER NOT NULL,   -- 0 if stripped: only exported functions have names
    has_debug_info INTEGER NOT NULL,
    host_path TEXT                  -- where it really was, if `path` is an alias or in a sysroot: from the
                                    -- working directory, if it was beneath that. Not in format 1
);

CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,             -- as the debug information gives it, joined to the compiler's folder
    digest TEXT,                    -- 64-bit FNV-1a of the content in 16 hex digits; NULL if it
                                    -- was unreadable, or no instruction of it ran
    is_newer INTEGER NOT NULL       -- it was already newer than its module when the program ran
);

-- A function that ran. One that ran both inlined and out of line has a row for each, with one name.
-- Made-up names are in brackets, '[generated]', or give a place in stripped code, 'gzip+0x4a10'.
CREATE TABLE function (
    id INTEGER PRIMARY KEY,
    module INTEGER REFERENCES module, -- NULL only for '[other paths]'; see `path`
    name TEXT NOT NULL,             -- demangled: 'ns::f(int) const', 'walk.constprop.0'
    symbol TEXT,                    -- as the linker knows it; NULL if the name is made up
    inlined INTEGER NOT NULL,
    address INTEGER,                -- of its entry; NULL if inlined
    file INTEGER REFERENCES file,   -- where it is defined
    line INTEGER
);

-- Other names for a function that ran: `__libc_malloc` for `malloc`, or `memcpy` for the variant of it
-- that calls to `memcpy` reached.
CREATE TABLE alias (function INTEGER NOT NULL REFERENCES function, name TEXT NOT NULL, symbol TEXT NOT NULL);

-- A function with no cost, for saying why. Libraries give only their symbols.
CREATE TABLE idle_function (
    module INTEGER NOT NULL REFERENCES module,
    name TEXT NOT NULL,
    symbol TEXT,
    file INTEGER REFERENCES file,
    line INTEGER,
    removed INTEGER NOT NULL        -- 1: the compiler or linker left no code of it. 0: its code never ran
);

-- One copy of a function's code: the function itself, or a place where it was inlined.
CREATE TABLE scope (
    id INTEGER PRIMARY KEY,
    function INTEGER NOT NULL REFERENCES function,
    host INTEGER NOT NULL REFERENCES function, -- the out-of-line function that holds the code
    parent INTEGER REFERENCES scope,           -- what it was inlined into; NULL if it is the host
    call_file INTEGER REFERENCES file,         -- where the parent calls it
    call_line INTEGER
);

-- Each instruction that ran. Ids go by host function, then address; code that never ran shows as a
-- gap in the addresses. An address can have several rows: rewritten code has one for each version,
-- and a PLT stub has one for each call that used it, with the scope and line of that call.
CREATE TABLE instruction (
    id INTEGER PRIMARY KEY,
    module INTEGER NOT NULL REFERENCES module,
    address INTEGER NOT NULL,
    scope INTEGER NOT NULL REFERENCES scope,
    file INTEGER REFERENCES file,
    line INTEGER,
    bytes BLOB NOT NULL,
    text TEXT NOT NULL,
    flow TEXT,       -- NULL, 'branch', 'jump', 'indirect jump', 'call', 'indirect call', 'return',
                     -- 'system call' or 'trap'
    target INTEGER,  -- of a direct branch, jump or call; `call` names the function that it reached
    is_stub INTEGER NOT NULL,
    is_guessed INTEGER NOT NULL     -- the model has only a default cost for it
);

-- The instructions of a host function are those with ids from `first` to `last`.
CREATE TABLE listing (
    host INTEGER PRIMARY KEY REFERENCES function,
    first INTEGER NOT NULL REFERENCES instruction,
    last INTEGER NOT NULL REFERENCES instruction
);

-- A call path, as a tree, with inlined functions as frames. A recursive call goes back to an earlier
-- frame of that function if that drops no function from the path: main;a;a is main;a, and
-- main;a;b;a;b is main;a;b. So a function can appear twice, and its inclusive cost is the sum of
-- the paths that hold it at least once. Past the limit on paths, which leaves a note, new paths
-- are cut short with a frame named '[other paths]', followed by the function that ran, and
-- inclusive costs are in `outermost_cost`.
CREATE TABLE path (
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES path,
    function INTEGER NOT NULL REFERENCES function
);

-- Empty unless paths were cut short, and not in format 1. A row stands for the frames of a function
-- that have this caller, and no frame of the same function further out. `relative` is the next such
-- row further out for another copy of the function, such as a clone. The inclusive cost of some copies
-- is that of their rows which have none of them among their relatives.
CREATE TABLE outermost (
    id INTEGER PRIMARY KEY,
    function INTEGER NOT NULL REFERENCES function,
    caller INTEGER REFERENCES function,
    relative INTEGER REFERENCES outermost
);

-- Processes, threads and regions

-- From 1, the program, in order of creation. Not in format 1.
CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES process,
    command TEXT NOT NULL           -- the last program that it ran, by its base name, and the first arguments
);

-- The deepest use of each stack in the whole run, where the platform follows that. Not in format 1.
CREATE TABLE stack (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,             -- 'main', or the function that first used it
    top INTEGER NOT NULL,           -- the address that it grows down from
    bytes INTEGER NOT NULL
);

-- A region that the program declares or enters. A visit lasts from a beginning to the matching end
-- on one thread; beginning it again meanwhile does not start another.
CREATE TABLE region (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    file INTEGER REFERENCES file,   -- of its first bookmark
    line INTEGER,
    visits INTEGER NOT NULL,        -- 0 if it was never reached
    unended INTEGER NOT NULL,       -- visits that lasted until their thread's end
    unbegun INTEGER NOT NULL,       -- ends that were reached while it was not open
    -- Format 1 lacks the rest.
    skipped INTEGER NOT NULL,       -- visits that began outside what --measure counts
    iterations INTEGER,             -- for a harness's benchmark, in all its visits; 0 if it was not measured
    elapsed_cycles INTEGER,         -- for which it was open on any thread; NULL with --untimed
    least_elapsed INTEGER,          -- these three are of its visits, which can overlap
    most_elapsed INTEGER,
    sum_elapsed INTEGER
);

-- The least and the most of each event in one visit. The mean is the region's cost over its visits.
CREATE TABLE region_extreme (
    region INTEGER NOT NULL REFERENCES region,
    extreme TEXT NOT NULL,          -- 'least' or 'most'
    $COUNTS
);

-- A thread with a set of open regions, and all that ran so. These rows add up to the total.
-- Where there is much code on many threads, those from the 32nd on are pooled: their own rows have their
-- counts, but the other tables of costs refer to a row for thread 0, whose counts are zero.
CREATE TABLE context (
    id INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL,        -- from 1, the main thread, in order of creation
    process INTEGER REFERENCES process, -- NULL for thread 0; not in format 1
    region INTEGER REFERENCES region, -- the one begun last; NULL outside all
    $COUNTS
);

-- Every region that is open in a context.
CREATE TABLE context_region (
    region INTEGER NOT NULL REFERENCES region,
    context INTEGER NOT NULL REFERENCES context,
    PRIMARY KEY (region, context)
) WITHOUT ROWID;

-- The regions that are open only on other threads, for as many contexts as there was room. Not in format 1.
CREATE TABLE context_meanwhile (region INTEGER NOT NULL REFERENCES region, context INTEGER NOT NULL REFERENCES context);

-- The costs

-- What ran outside a function or a region while another thread was in it. Each copy of a function has
-- the figures for all of them. Format 1 has only the instructions, as a column of those two tables.
CREATE TABLE meanwhile (function INTEGER REFERENCES function, region INTEGER REFERENCES region, $COUNTS);

CREATE TABLE instruction_cost (
    instruction INTEGER NOT NULL REFERENCES instruction,
    context INTEGER NOT NULL REFERENCES context,
    $COUNTS,
    PRIMARY KEY (instruction, context)
) WITHOUT ROWID;

-- instruction_cost, added up in advance so that tables of functions and modules are quick.
CREATE TABLE scope_cost (
    scope INTEGER NOT NULL REFERENCES scope,
    module INTEGER NOT NULL REFERENCES module,
    context INTEGER NOT NULL REFERENCES context,
    $COUNTS
);

-- The cost of the path's last function itself. A path that only leads to others may have no row.
CREATE TABLE path_cost (
    path INTEGER NOT NULL REFERENCES path,
    context INTEGER NOT NULL REFERENCES context,
    calls INTEGER NOT NULL,         -- always 0 for an inlined function
    $COUNTS
);

-- Inclusive costs, where `outermost` has rows.
CREATE TABLE outermost_cost (
    outermost INTEGER NOT NULL REFERENCES outermost,
    context INTEGER NOT NULL REFERENCES context,
    $COUNTS
);
CREATE TABLE module_inclusive_cost (
    module INTEGER NOT NULL REFERENCES module,
    context INTEGER NOT NULL REFERENCES context,
    $COUNTS
);

-- Calls and tail calls between out-of-line functions, with all that they cost. While recursion has
-- the caller running again, the cost goes to that inner run of it and not to this call. So a host
-- function's instructions and calls add up to its inclusive cost, with nothing counted twice.
CREATE TABLE call (
    site INTEGER REFERENCES instruction, -- NULL for the first function on a stack. For a signal's
                                         -- handler, the last instruction before the signal
    caller INTEGER REFERENCES function,  -- the site's host
    callee INTEGER NOT NULL REFERENCES function,
    context INTEGER NOT NULL REFERENCES context,
    calls INTEGER NOT NULL,         -- 0 if it was made in another context and went on in this one
    $COUNTS
);

-- Costs over time. Format 1 has none.

-- A region's visits, from 0 in the order of their ending. Each row has a power of two of them, so that there
-- are at most 256 rows.
CREATE TABLE visit_cost (region INTEGER NOT NULL REFERENCES region, first INTEGER NOT NULL, visits INTEGER NOT NULL, $COUNTS);

-- The same visits, gathered by cycles for each instruction, in quarters of an octave.
CREATE TABLE visit_pace (
    region INTEGER NOT NULL REFERENCES region,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    visits INTEGER NOT NULL,
    $COUNTS
);

-- The run in at most 64 parts, of about as many instructions each but for the last.
CREATE TABLE period_cost (id INTEGER PRIMARY KEY, $COUNTS);

-- The views. Time is in cycles here.

CREATE VIEW total AS SELECT $SUMS, (SELECT elapsed_cycles FROM run) AS elapsed_cycles FROM context;

CREATE VIEW by_stack AS SELECT name AS stack, top, bytes FROM stack;

CREATE VIEW by_thread AS SELECT thread, $SUMS FROM context WHERE thread > 0 GROUP BY thread;

CREATE VIEW by_process AS
SELECT process.id AS process, process.parent, process.command, $SUMS
FROM context JOIN process ON process.id = context.process
GROUP BY process.id;

-- A region includes those nested in it.
CREATE VIEW by_region AS
SELECT region.name, region.visits, $SUMS, region.iterations, region.elapsed_cycles
FROM region
JOIN context_region ON context_region.region = region.id
JOIN context ON context.id = context_region.context
GROUP BY region.id;

CREATE VIEW by_visit AS
SELECT region.name AS region, first, visit_cost.visits, $SUMS
FROM visit_cost JOIN region ON region.id = visit_cost.region
GROUP BY region.id, first;

CREATE VIEW by_time AS SELECT id AS period, $SUMS FROM period_cost GROUP BY id;

CREATE VIEW by_module AS
SELECT module.name, module.path, module.base, module.build_id, $SUMS
FROM scope_cost JOIN module ON module.id = scope_cost.module
GROUP BY module.id;

CREATE VIEW by_function AS
SELECT function.name, function.symbol, function.inlined, module.name AS module, function.address,
       file.path AS file, function.line, called.calls, $SUMS
FROM scope_cost
JOIN scope ON scope.id = scope_cost.scope
JOIN function ON function.id = scope.function
JOIN module ON module.id = function.module
LEFT JOIN file ON file.id = function.file
LEFT JOIN (SELECT callee, sum(calls) AS calls FROM call GROUP BY callee) AS called ON callee = function.id
GROUP BY function.id;

CREATE VIEW by_line AS
SELECT file.path AS file, instruction.line, $SUMS
FROM instruction_cost
JOIN instruction ON instruction.id = instruction_cost.instruction
LEFT JOIN file ON file.id = instruction.file
GROUP BY instruction.file, instruction.line;

CREATE VIEW by_instruction AS
SELECT module.name AS module, module.base, instruction.address, instruction.bytes, instruction.text,
       function.name AS function, host.name AS host, file.path AS file, instruction.line, $SUMS
FROM instruction_cost
JOIN instruction ON instruction.id = instruction_cost.instruction
JOIN module ON module.id = instruction.module
JOIN scope ON scope.id = instruction.scope
JOIN function ON function.id = scope.function
JOIN function AS host ON host.id = scope.host
LEFT JOIN file ON file.id = instruction.file
GROUP BY instruction.id;

CREATE VIEW by_path AS
WITH RECURSIVE named (id, path, function) AS (
    SELECT path.id, name, name FROM path JOIN function ON function.id = path.function WHERE parent IS NULL
    UNION ALL
    SELECT path.id, named.path || ';' || name, name
    FROM named JOIN path ON path.parent = named.id JOIN function ON function.id = path.function
)
SELECT named.path, named.function, sum(calls) AS calls, $SUMS
FROM path_cost JOIN named ON named.id = path_cost.path
GROUP BY named.id;

CREATE VIEW by_call AS
SELECT caller.name AS caller, callee.name AS callee, instruction.address, file.path AS file,
       instruction.line, sum(calls) AS calls, $SUMS
FROM call
JOIN instruction ON instruction.id = call.site
JOIN function AS caller ON caller.id = call.caller
JOIN function AS callee ON callee.id = call.callee
LEFT JOIN file ON file.id = instruction.file
GROUP BY call.site, call.callee;

CREATE INDEX path_by_parent ON path (parent);
