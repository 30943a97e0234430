# Prints `count` items of made-up data of one `kind`. It is the same with any awk.

function random(below) {
    seed = seed * 16807 % 2147483647
    return seed % below
}

function word() {
    return vocabulary[random(int(8192 / 2 ^ random(9)))]
}

function sentence(    text, left) {
    for (left = 3 + random(9); left > 0; left--)
        text = text (random(12) ? word() : random(5000)) (left > 1 ? " " : "")
    return text
}

function c_function(i) {
    printf "int f%d(const int *p, int n) { int s = %d; for (int i = 0; i < n; i++) {", i, random(99)
    printf " if (p[i] & %d) s += p[i] * %d; else s ^= i << %d; }", random(255), random(999), random(9)
    printf " return s %% %d ? s : f%d(p, n / 2); }\n", 2 + random(40), random(i + 1)
}

function pixel(i,    x, y, shade) {
    x = i % 800; y = int(i / 800); shade = int((x * x + y * 3 * y) / 900) % 160
    printf "%c%c%c", 1 + shade + random(20), 1 + int(x / 4) + random(20), 1 + (int(x / 40 + y / 25) % 2) * 200 + random(9)
}

BEGIN {
    seed = 1
    for (i = 0; i < 8192; i++)
        for (letters = 2 + random(8); letters > 0; letters--)
            vocabulary[i] = vocabulary[i] substr("eeeettaaooiinnsshrdlcumwfgypbvkx", 1 + random(32), 1)
    if (kind == "picture")
        printf "P6 800 %d 255\n", count / 800
    for (i = 0; i < count; i++) {
        if (kind == "text")
            print sentence()
        else if (kind == "json")
            printf "%s{\"kind\": \"%s\", \"size\": %d, \"note\": \"%s\"}\n", i ? "," : "[", word(), random(9999), sentence()
        else if (kind == "xml")
            printf "%s<item kind=\"%s\"><size>%d</size>%s</item>\n", i ? "" : "<all>", word(), random(9999), sentence()
        else if (kind == "c")
            c_function(i)
        else
            pixel(i)
    }
    printf "%s", kind == "json" ? "]" : kind == "xml" ? "</all>" : ""
}
