# stated.awk SCORES... FILE...: fails if a file states an error that the scores do not give. A file of scores is
# MODEL.scores, as 'compare' prints it. The other files may state errors in three ways:
#   | `MODEL` | 12 held-out programs | mean | median | bias | an instruction count's |
#   | `MODEL` | 18 held-out pairs | 13 of 18 | 15 of 15 |
#   accuracy = Mean error 6.4% (median 5.8%) on 12 held-out programs        in MODEL.ini
# Errors on whole programs are skipped for a model that does not match programs_of.

# Another build of a library moves a mean by less than this.
BEGIN { tolerance = 0.25 }

function numbers_in(text,    list) {
    gsub(/−/, "-", text)
    for (list = ""; match(text, /-?[0-9]+(\.[0-9]+)?/); text = substr(text, RSTART + RLENGTH))
        list = list " " substr(text, RSTART, RLENGTH)
    return list
}

function check(subject, text,    stated, true_ones, count, i, differs) {
    if (subject ~ /programs$/ && subject !~ programs_of) {
        printf "%s:%d: skipped %s: set SLOW_TESTS=1\n", FILENAME, FNR, subject
        skipped++
        return
    }
    count = split(numbers_in(text), stated)
    differs = split(scores[subject], true_ones) < count || !count
    for (i = 1; i <= count; i++)
        differs += (stated[i] - true_ones[i]) ^ 2 > tolerance ^ 2
    if (differs)
        printf "%s:%d: for %s it states%s, but the measurements give %s\n", FILENAME, FNR, subject, numbers_in(text),
            subject in known ? scores[subject] : "nothing"
    failed += differs > 0
    passed += !differs
}

function score(subject, text) {
    known[subject]
    scores[subject] = substr(numbers_in(text), 2)
}

FNR == 1 {
    model = FILENAME
    gsub(/.*\/|\..*/, "", model)
}

FILENAME ~ /\.scores$/ {
    if ($1 ~ /^(kernel|variant|program)$/ && $3 ~ /^[0-9]+$/)
        score(model " " $3 " " $2 " " $1 "s", $4 " " $5 " " $6 " " $8)
    if ($1 == "pairs")
        score(model " " $5 " " $2 " pairs", $3 " " $5 " " $9 " " $11)
    next
}

match($0, /^\| `[a-z0-9-]+` \| [0-9]+ (tuning|held-out) (kernels|variants|programs|pairs) \|/) {
    subject = substr($0, 4, RLENGTH - 5)
    sub(/` \|/, "", subject)
    check(subject, substr($0, RLENGTH + 1))
}

/^accuracy / && match($0, / on [0-9]+ held-out (kernels|programs)/) {
    check(model " " substr($0, RSTART + 4, RLENGTH - 4), substr($0, 1, RSTART))
}

END {
    printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed || !passed
}
