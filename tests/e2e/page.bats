#!/usr/bin/env bats
# The HTML page. The scripts in page/ use it in a headless browser, and name each step that fails.
load spins
load gate

# page NAME RUN-ARGUMENT...: NAME.db and NAME.html
page() {
    cyclometer run -q -o "$1.db" "${@:2}" >/dev/null 2>&1
    cyclometer export "$1.db" --format html -o "$1.html" 2>/dev/null
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$ROOT/tests/e2e/programs/templates.cpp" .
    g++ -O2 -g templates.cpp -o templates
    rm templates.cpp
    page templates --explain ./templates
    page python /usr/bin/python3 -c 'import json; json.dumps([{"a": i, "b": str(i)} for i in range(20000)])'
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/*.{db,html} .
}

# browse SCRIPT [ARGUMENT...]
browse() {
    timeout 600 node "$ROOT/tests/e2e/page/$1.js" "${@:2}"
}

# in_firefox NAME: what page/firefox.js saw
in_firefox() {
    mkdir "$1.firefox"
    printf 'user_pref("%s", true);\n' browser.dom.window.dump.enabled dom.allow_scripts_to_close_windows \
        >"$1.firefox/user.js"
    printf 'user_pref("%s", false);\n' network.captive-portal-service.enabled network.connectivity-service.enabled \
        datareporting.policy.dataSubmissionEnabled >>"$1.firefox/user.js"
    { cat "$1.html" && echo '<script>' && cat "$ROOT/tests/e2e/page/firefox.js" && echo '</script>'; } >driven.html
    HOME=$PWD timeout 120 firefox-esr --headless --offline --no-remote --profile "$1.firefox" "file://$PWD/driven.html" \
        2>/dev/null | sed -n 's/^seen //p'
}

@test "Python's page is under 10 MB, and refers to nothing outside itself" {
    between "$(wc -c <python.html)" 1000000 10000000
    run -1 grep -P 'https?:(?!//www.w3.org/2000/svg)|<link|<[a-z]+ [^>]*(src|href)=|url\(|@import' python.html
}

@test "a small program's page has figures worked out by hand, and keeps hostile text as text" {
    profile_spins cyclometer.db
    cp cyclometer.db spins.db
    give_hostile_name
    cyclometer export --format html -o spins.html
    browse spins
}

@test "every figure for the hottest C++ functions is that of report and annotate" {
    skip_if_sanitized
    browse figures templates "$([ -n "${SLOW_TESTS-}" ] && echo 50 || echo 12)"
}

@test "every figure for 50 of Python's functions is that of report and annotate" {
    slow
    browse figures python 50
}

@test "Python's listings are whole, and can be used by keyboard" {
    skip_if_sanitized
    browse listings
}

@test "templates, inlined copies and virtual calls can be read" {
    skip_if_sanitized
    browse templates
}

@test "links, Back, reload, search and zoom keep one's place" {
    skip_if_sanitized
    browse navigation templates main
    browse navigation python Py_RunMain
}

@test "processes, cores, shared lines, time, fields and advice are shown" {
    page processes /bin/sh -c '/bin/true; /bin/true; :'
    page cores --cores 2 --explain "$(guest samples/false_sharing.c -pthread)"
    page fields --explain "$(guest fields.c -static)"
    browse views
}

@test "diff and a failed check show what changed" {
    printf '%s\n' 'command = ./gated' 'limits = instructions=1%' '[<b>whole</b>]' '[steady]' 'function = steady' \
        >cyclometer.ini
    build gated
    cyclometer run -q -o old.db ./gated
    cyclometer check --update
    build gated -DROUNDS=52000 '-DOPERATION="add"'
    cyclometer run -q -o new.db ./gated
    run -1 cyclometer diff old.db new.db --fail-above instructions=1% --format html -o diff.html
    run -1 cyclometer check --write html=check.html
    browse changes
}

@test "Firefox shows the pages too" {
    skip_if_sanitized
    for name in python templates; do
        run -0 in_firefox $name
        equal "$(field '[.failure, .frames > 20, .instructions > 5, .isInSight]')" '[null,true,true,true]'
        equal "$(field '[.total, .self] | map(gsub(","; "") | tonumber)')" \
            "$(cyclometer report $name.db --format json 2>/dev/null | jq -c '[.total, .rows[1]] | map(.cycles | round)')"
    done
}
