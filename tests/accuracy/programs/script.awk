{
    for (i = 1; i <= NF; i++)
        count[$i]++
    total += length($2) * NR % 7
}
END {
    for (word in count)
        distinct++
    print distinct, total
}
