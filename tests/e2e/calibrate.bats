# cyclometer calibrate. Timings that a known model gives stand in for a machine.
load common

# timings MODEL_OPTIONS NAME...: what a steady machine like that model would give.
timings() {
    local name cycles
    for name in "${@:2}"; do
        # shellcheck disable=SC2086 # a list of words
        cyclometer run -q $1 "$BUILD/workloads" once "$name" 2>/dev/null
        cycles=$(total 'cycles | round' --region workload)
        echo "$name,$cycles,$cycles,$cycles,100"
    done
}

value_of() {
    cyclometer cpus "$1" | sed -nE "/^\[${2%.*}\]/,/^$/s/^${2#*.} = ([^ ]*).*/\1/p"
}

@test "it finds a machine's values, and states its error on what it did not fit" {
    # 200,000 loads of 5 cycles, and 500 calls of 2,000 more than a reading of the clock.
    printf '%s\n' chase_16k,1000000,1000000,1000000,100 >timings.csv
    timings '--cpu zen3 --set l1d.latency=5 --set kernel.entry=2000' plain_calls chacha >>timings.csv
    run -0 cyclometer calibrate --cpu zen3 --measured timings.csv -o mine.ini
    contains "$(tr -s ' ' <<<"$output")" "l1d.latency 4 5 chase_16k -20.0% +0.0%"
    equal "$(value_of mine.ini l1d.latency)" 5
    between "$(value_of mine.ini kernel.entry)" 1920 2080
    equal "$(value_of mine.ini l2.latency)" "$(value_of zen3 l2.latency)"
    contains "$(cyclometer cpus mine.ini)" "Mean error 0.0% (median 0.0%) on 1 held-out kernels."
}

@test "unsteady timings give a model that says so, and status 1" {
    printf '%s\n' chase_16k,800000,700000,900000,100 chacha,500000,500000,500000,3 >timings.csv
    run -1 cyclometer calibrate --cpu zen3 --measured timings.csv -o mine.ini
    contains "$output" "the machine was too noisy: 2 of 2 timings were unsteady"
    contains "$(cyclometer cpus mine.ini)" "too noisy to trust"
}

@test "it can start from a file, and takes timings as people save them" {
    mkdir models
    printf '[cpu]\nextends = zen4\n[l2]\nlatency = 17\n' >start.ini
    printf '\xef\xbb\xbf Chase_16K , 600000, 600000, 600000, 100\r\n\r\n' >timings.csv
    mkdir scratch
    TMPDIR=$PWD/scratch run -0 cyclometer calibrate --cpu start.ini --measured timings.csv -o models/mine.ini
    equal "$(value_of models/mine.ini l1d.latency) $(value_of models/mine.ini l2.latency)" "3 17"
    equal "$(ls scratch)" ""
}

@test "what is wrong is found before anything is measured, and loses nothing" {
    echo kept >mine.ini
    run -2 cyclometer calibrate
    contains "$output" "-o mine.ini"
    run -2 cyclometer calibrate --cpu neoverse-n1 -o mine.ini
    contains "$output" "neoverse-n1 is a model for aarch64"
    run -2 cyclometer calibrate --cpu mine.ini -o ./mine.ini
    contains "$output" "needs another file"
    run -2 cyclometer calibrate -o absent/mine.ini
    contains "$output" absent/mine.ini
    echo chase_16k,fast >timings.csv
    run -2 cyclometer calibrate --cpu zen3 --measured timings.csv -o mine.ini
    contains "$output" "timings.csv: the line for chase_16k is not"
    equal "$(cat mine.ini)" kept
}

@test "it measures this machine" {
    slow
    run cyclometer calibrate -o mine.ini
    between "$status" 0 1
    contains "$(cyclometer cpus mine.ini)" "on 25 held-out kernels"
    between "$(value_of mine.ini l1d.latency)" 3 6
}
