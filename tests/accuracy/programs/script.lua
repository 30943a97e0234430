local counts, words = {}, {}
for line in io.lines("text") do
    for word in line:gmatch("%a+") do
        if not counts[word] then words[#words + 1] = word end
        counts[word] = (counts[word] or 0) + 1
    end
end
table.sort(words, function(a, b) return counts[a] > counts[b] end)
print(table.concat(words, " ", 1, 10))
