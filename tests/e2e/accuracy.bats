# The arithmetic of 'make accuracy' and of its timer, on made-up figures.
load common

ACCURACY=$ROOT/tests/accuracy

made_up_scores() {
    printf '%s\n' a,tuning,kernel,,220,100 b,tuning,kernel,a,210,50 c,tuning,kernel,,150,250 d,tuning,kernel,c,400,200 \
        e,held-out,kernel,,50,100 f,held-out,kernel,,200,100 g,held-out,program,,900,1 >predicted.csv
    printf '%s\n' name,cycles,percentile_5,median,quiet_samples a,200,200,200,9 b,100,100,100,9 c,500,500,500,9 \
        d,400,400,400,9 e,100,90,110,0 f,200,200,200,9 g,1100,1100,1100,9 empty_program,100,100,100,9 >measured.csv
    "$ACCURACY/score" predicted.csv measured.csv
}

@test "the comparison gives the errors, the rank correlation and the pairs' verdicts" {
    run tr -s ' ' < <(made_up_scores)
    # The errors are 10, 110, -70 and 0 per cent, the ranks move by 1, 1, 3 and 1, and an instruction takes two cycles.
    contains "$output" "kernel tuning 4 47.5% 40.0% +12.5% -0.200 0.0%"
    contains "$output" "kernel held-out 2 25.0% 25.0% -25.0% 1.000 50.0%"
    contains "$output" "e kernel held-out 100 50 -50.0% 20.0% no quiet sample"
    equal "$(grep -c quiet <<<"$output")" 1
    contains "$output" "g program held-out 1,000 900 -10.0%"
    contains "$output" "b/a tuning 0.50 0.95 OFF"
    contains "$output" "d/c tuning 0.80 2.67 WRONG ORDER"
    contains "$output" "pairs tuning 0 of 2 within 1.25 times; 1 of 2 that differ"
}

@test "an error that is stated must follow from the scores" {
    made_up_scores >toy.scores
    stated() { awk -f "$ACCURACY/stated.awk" toy.scores "$@"; }
    # shellcheck disable=SC2016 # Markdown
    printf '| `toy` | %s |\n' '2 held-out kernels | 25.0% | 25.0% | −25.0% | 50.0%' '2 tuning pairs | 0 of 2 | 1 of 2' >page.md
    echo 'accuracy = Mean error 25.0% (median 25.0%) on 2 held-out kernels.' >toy.ini
    run -0 stated page.md toy.ini
    equal "$output" "3 passed, 0 failed"
    for change in 's/−25/+25/' 's/1 of 2/2 of 2/' 's/2 held/3 held/'; do
        sed "$change" page.md >changed.md
        run -1 stated changed.md
        contains "$output" "1 passed, 1 failed"
    done
    sed -i 's/error 25/error 24/' toy.ini
    run -1 stated toy.ini
    contains "$output" "toy.ini:1: for toy 2 held-out kernels it states 24.0 25.0, but the measurements give 25.0 25.0"
    echo 'accuracy = Mean error 99% (median 99%) on 1 held-out programs.' >toy.ini
    run -1 stated page.md toy.ini
    run -0 stated page.md programs_of=another toy.ini
    contains "$output" "2 passed, 0 failed, 1 skipped"
}

@test "a measurement leaves out the samples that shared the core" {
    gcc -o summarise "$ROOT/tests/e2e/programs/summarise.c"
    equal "$(./summarise)" "1025 1005 1050 100"
}

@test "every kernel has a measurement on each CPU, everything has one on Zen 3 and 4, and a third are held out" {
    "$BUILD/workloads" list >listed
    awk '!/^#/ { print $1 "," $2 ",program" }' "$ACCURACY/programs/commands" >>listed
    unmeasured() { grep "$1" listed | cut -d, -f1 | grep -vxFf <(cut -d, -f1 "$2") || true; }
    for measured in "$ACCURACY"/measured/*.csv; do
        equal "$(unmeasured ,kernel "$measured")" ""
    done
    equal "$(unmeasured . "$ACCURACY/measured/zen3.csv")$(unmeasured . "$ACCURACY/measured/zen4.csv")" ""
    for kind in kernel variant program; do
        between "$(grep -c ",$kind" listed)" 25 $((3 * $(grep -c "held-out,$kind" listed)))
    done
}
