# generate.awk items NAMES: C for the named loops, or with `listing` set, a line of assembly for each.
# A name is "loop_SEED_MASK". The seed draws up to 12 items, and the mask has a bit for each that is kept.

function random(below) {
    state = state * 16807 % 2147483647
    return int(state / 7) % below
}

function one_of(words, separator,    list) {
    return list[1 + random(split(words, list, separator))]
}

function address(    place) {
    place = random(20)
    place = place < 14 ? 32 * random(8) : place < 16 ? 1 + random(200) : place == 16 ? 316 : place == 17 ? 4096 + 32 * random(8) \
        : place == 18 ? 8188 : 1024 + 64 * random(8)
    return "[r15 + " (random(4) ? "" : "r14 * 8 + ") place "]"
}

function name_general(text, letter,    number) {
    number = 8 + random(6)
    gsub("[{]" letter "[}]", "r" number, text)
    gsub("[{]" letter "d[}]", "r" number "d", text)
    gsub("[{]" letter "w[}]", "r" number "w", text)
    gsub("[{]" letter "b[}]", "r" number "b", text)
    return text
}

function name_vector(text, letter,    number) {
    number = random(6)
    gsub("[{]" letter "[}]", "xmm" number, text)
    gsub("[{]" letter "y[}]", "ymm" number, text)
    return text
}

function draw_item(    text) {
    text = items[random(item_count)]
    while (match(text, /\([^()]*\|[^()]*\)/))
        text = choose(text, RSTART, RLENGTH)
    text = name_general(name_general(name_general(text, "A"), "B"), "C")
    text = name_vector(name_vector(name_vector(text, "X"), "Y"), "Z")
    gsub(/[{]M[}]/, address(), text)
    gsub(/[{]I[}]/, 2 + random(29), text)
    return text
}

function choose(text, start, size) {
    return substr(text, 1, start - 1) one_of(substr(text, start + 1, size - 2), "|") substr(text, start + size)
}

NR == FNR {
    for (weight = $1 + 0; weight > 0; weight--)
        items[item_count++] = substr($0, 3)
    next
}

FNR == 1 && !listing {
    print "#include \"loop.h\""
}

{
    split($1, parts, "_")
    state = (parts[2] * 48271 + 11) % 2147483647
    random(1)
    offset = random(64)
    body = ""
    kept = 0
    count = 1 + random(12)
    for (i = 0; i < count; i++) {
        item = draw_item()
        if (int(parts[3] / 2 ^ i) % 2) {
            body = body (body ? "; " : "") item
            kept += 2 ^ i
        }
    }
    if (listing)
        print $1 "\t" kept "\t" body
    else
        printf "LOOP(%s, %d, \"%s\")\n", $1, offset, body
    table = table sprintf("{\"%s\", TUNING, prepare, %s, ROUNDS, NULL},\n", $1, $1)
}

END {
    if (!listing)
        print "const struct workload generated_loops[] = {\n" table "{0}};"
}
