#!/bin/sh
i=0 sum=0
while [ $i -lt 9000 ]; do
    case $i in
    *3 | *7) sum=$((sum + ${i%?}0)) ;;
    esac
    i=$((i + 1))
done
echo $sum
