# Makes the benchmark's tables from a line for each workload.

function read_line(    ways, i) {
    split("ours callgrind untimed cachegrind explain alone native", ways)
    for (i = 1; i <= 7; i++) {
        wall[ways[i]] = $(3 * i); cpu[ways[i]] = $(3 * i + 1); megabytes[ways[i]] = $(3 * i + 2)
    }
    engine = $24; annotator = $25; pipeline = $26; recorder = $27; writer = $28
}

function max(a, b) {
    return a > b ? a : b
}

# Counts a ratio towards the geometric mean of its column.
function ratio(column, value) {
    logs[column] += log(value)
    return value
}

function mean(column) {
    return exp(logs[column] / NR)
}

# The stages overlap, but only the pipeline can be split, and the writer comes after the rest.
function projected(cores) {
    return (max(serial, (engine + annotator + pipeline + recorder) / cores) + writer) / wall["callgrind"]
}

NR == 1 {
    print "               million  Cyclometer   Callgrind  over Callgrind's time  MB over    untimed  explain"
    print "workload  instructions      s   MB      s   MB   wall   CPU  one core   native Cachegrind    plain"
}

{
    read_line()
    printf "%-14s %7.0f %6.2f %4.0f %6.2f %4.0f %6.2f %5.2f %9.2f %8.0f %10.2f %8.2f\n", $1, $2 / 1e6,
        wall["ours"], megabytes["ours"], wall["callgrind"], megabytes["callgrind"],
        ratio("wall", wall["ours"] / wall["callgrind"]), ratio("cpu", cpu["ours"] / cpu["callgrind"]),
        ratio("alone", wall["alone"] / wall["callgrind"]), megabytes["ours"] - megabytes["native"],
        ratio("untimed", wall["untimed"] / wall["cachegrind"]), ratio("explain", wall["explain"] / wall["ours"])
    fflush()
    serial = max(engine, max(annotator, recorder))
    stages = stages sprintf("%-14s %6.2f %10.2f %9.2f %9.2f %7.2f %15.2f %8.2f %8.2f\n", $1,
        engine, annotator, pipeline, recorder, writer,
        ratio("serial", serial / cpu["callgrind"]), ratio(4, projected(4)), ratio(8, projected(8)))
}

END {
    if (!NR)
        exit
    printf "%-46s %6.2f %5.2f %9.2f %19.2f %8.2f\n\n", "geometric mean",
        mean("wall"), mean("cpu"), mean("alone"), mean("untimed"), mean("explain")
    print "               CPU seconds of each stage, on one core         over Callgrind's time, projected"
    print "workload       engine  annotator  pipeline  recorder  writer  slowest serial  4 cores  8 cores"
    printf "%s%-60s %15.2f %8.2f %8.2f\n\n", stages, "geometric mean", mean("serial"), mean(4), mean(8)
}
