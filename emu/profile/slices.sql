-- Samples of the annotated trace, which `explain` times again. A timed run of format 2 has them.

-- Instructions that run in a straight line.
CREATE TABLE slice_block (
    id INTEGER PRIMARY KEY,
    address INTEGER NOT NULL,       -- in the run
    is_partial INTEGER NOT NULL,    -- a string instruction that was interrupted
    instructions BLOB NOT NULL,     -- the id of each, in 4 bytes, lowest first
    bytes BLOB NOT NULL
);

CREATE TABLE slice (
    id INTEGER PRIMARY KEY,
    stands_for INTEGER NOT NULL,    -- instructions of the run
    instructions INTEGER NOT NULL,
    slots INTEGER NOT NULL,         -- without the kernel's
    blocks INTEGER NOT NULL,        -- these three count what `outcomes` holds
    accesses INTEGER NOT NULL,
    transfers INTEGER NOT NULL,
    -- In zlib's format, the lists of outcome/slice.h in turn, each as planes. A block is its `word`, whose `block_id` is one
    -- less than its id in slice_block.
    outcomes BLOB NOT NULL
);
