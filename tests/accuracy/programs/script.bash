declare -A seen
for ((i = 0; i < 2500; i++)); do
    key=key$((i * 7919 % 211))
    [[ ${key#key} -lt 100 ]] && seen[$key]+=x
done
echo "${#seen[@]}"
