proc collatz {n} {
    for {set steps 0} {$n > 1} {incr steps} {set n [expr {$n % 2 ? 3 * $n + 1 : $n / 2}]}
    return $steps
}
for {set i 1} {$i < 1500} {incr i} {dict incr lengths [collatz $i]}
puts [lsort -integer [dict keys $lengths]]
