#!/usr/bin/env bats
# Installing and packaging, and the recipes in samples/ci, which use the installed copy.
# shellcheck disable=SC2016,SC2030,SC2031 # text for other shells; each test is a subshell

load common

# The program is already built, perhaps with flags of its own.
project_make() {
    MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" -o "$BUILD/cyclometer" "$@"
}

setup_file() {
    export INSTALLED=$BATS_FILE_TMPDIR/prefix
    rm -f "$BUILD/cyclometer.1" # Told to leave the program alone, make would not see that this is stale.
    project_make install PREFIX="$INSTALLED" >/dev/null
}

# Enters a copy of samples/ci, with only the installed Cyclometer at hand.
use_recipes() {
    export PATH=$INSTALLED/bin:$PATH PKG_CONFIG_PATH=$INSTALLED/share/pkgconfig
    unset BUILD MAKEFLAGS CFLAGS
    cp -r "$ROOT/samples/ci/." .
    # These two only make the tests quicker.
    export LDFLAGS=-static
    sed -i /^cpus/d cyclometer.ini
}

slow_down() {
    sed -i 's/ROUNDS = 20/ROUNDS = 21/' words.c
    rm "$1/words"
}

@test "install puts its files under DESTDIR and PREFIX, and uninstall takes them away" {
    project_make install DESTDIR="$PWD/a stage" PREFIX=/opt/tools
    equal "$(cd 'a stage/opt/tools' && find . -type f -printf '%m %P\n' | LC_ALL=C sort)" "\
644 include/cyclometer.h
644 share/bash-completion/completions/cyclometer
644 share/cyclometer/cyclometer.rs
644 share/man/man1/cyclometer.1
644 share/pkgconfig/cyclometer.pc
755 bin/cyclometer"
    export PKG_CONFIG_PATH='a stage/opt/tools/share/pkgconfig'
    equal "$(pkg-config --cflags cyclometer | xargs)" -I/opt/tools/include
    equal "cyclometer $(pkg-config --modversion cyclometer)" "$(cyclometer --version)"
    project_make uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/tools
    equal "$(find . -type f -o -name 'cyclometer*')" ""
}

@test "the manual is clean roff, and has every option of every command" {
    groff -man -ww -Tascii -P-cbou -rLL=1000n "$INSTALLED/share/man/man1/cyclometer.1" >manual 2>warnings
    equal "$(<warnings)" ""
    for command in $(cyclometer --help | awk '/^  [a-z]+  / { print $1 }'); do
        section=$(sed -n "/^CYCLOMETER ${command^^}\$/,/^[A-Z]/p" manual)
        contains "$section" "cyclometer $command"
        for option in $(cyclometer "$command" --usage | grep -oE -- '--[a-z0-9-]+' | grep -vE 'help|usage|version'); do
            contains "$section" "$option"
        done
    done
}

@test "completion offers commands, options, formats, events and models" {
    # shellcheck source=../../.ci/package/completion.bash
    source "$INSTALLED/share/bash-completion/completions/cyclometer"
    offers() {
        COMP_WORDS=(cyclometer "$@") COMP_CWORD=$# COMPREPLY=()
        _cyclometer cyclometer "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    equal "$(offers di)" diff
    equal "$(offers check --up)" --update
    equal "$(offers check --format = j)" "json junit"
    equal "$(offers report --by li)" line
    equal "$(offers report --events cycles,l3)" cycles,l3_misses
    equal "$(offers run --cpu sky)" skylake
    equal "$(offers run -- ls --c)" ""
}

@test "the source archive holds all that the build and the installation need" {
    project_make dist
    tar -xzf "$BUILD/$(cyclometer --version | tr ' ' -).tar.gz"
    for part in Makefile LICENSE .ci emu include cost_models; do
        diff -r "$ROOT/$part" cyclometer-*/$part
    done
}

@test "the Debian package depends on the libraries that it links, and its program runs" {
    skip_if_sanitized
    dpkg-query -S "$(realpath "$(ldd "$BUILD/cyclometer" | awk '/unicorn/ { print $3 }')")" ||
        skip "this build's Unicorn is not from a Debian package"
    project_make deb
    package=$BUILD/$(cyclometer --version | tr ' ' _)_$(dpkg --print-architecture).deb
    for library in libc6 libunicorn libcapstone libzydis libelf libdw libsqlite3 libinih libjansson; do
        contains "$(dpkg-deb --field "$package" Depends)" $library
    done
    dpkg-deb --extract "$package" root
    gcc -O2 -static -Iroot/usr/include "$ROOT/samples/ci/words.c" -o words
    root/usr/bin/cyclometer run -q ./words --sort <"$ROOT/samples/ci/words.txt"
    between "$(total instructions --region sort)" 1000 100000
    cd root/usr/share/doc/cyclometer
    equal "$(echo docs/*.md)" "$(cd "$ROOT" && echo docs/*.md)"
    "$ROOT/.ci/links" check README.md docs/*.md
}

@test "every link in the manual leads to a file and a heading" {
    cd "$ROOT"
    .ci/links check README.md docs/*.md
}

@test "a link to a missing file or heading is found, and one in code or to the web is not" {
    mkdir docs
    printf '%s\n' '# The `--top`, again' '```' '# comment [a](in-code)' '```' '[b](../a.md) [c](#comment)' >docs/b.md
    echo '[d](docs/b.md#the---top-again) ![e](e.png) `[f](g)` [h](https://example.org) [i](docs/b.md#top)' >a.md
    run -1 "$ROOT/.ci/links" check a.md docs/b.md
    equal "$output" "\
a.md: e.png leads to no file
a.md: docs/b.md#top leads to no heading
docs/b.md: #comment leads to no heading"
}

# Prints a folder for PATH that holds only what 'make' needs to check for packages.
only_tools() {
    mkdir -p tools
    for tool in make sh cc gcc as pkg-config awk cat cut dirname find mkdir sort uniq xargs echo; do
        ln -sf "$(type -P "$tool")" tools
    done
    echo "$PWD/tools"
}

@test "make names a missing library, and its Debian package only where there is apt" {
    mkdir described
    printf 'Name: zlib\nDescription:\nVersion: 1\n' >described/zlib.pc
    export PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$PWD/described

    PATH=$(only_tools) run -2 project_make packages-present
    contains "$output" $'\n  the library unicorn\n'
    [[ $output != *-dev* && $output != *zlib* ]]
    ln -s /bin/false tools/apt-get
    PATH=$(only_tools) run -2 project_make packages-present
    contains "$output" ' libunicorn-dev'
    [[ $output != *zlib* ]]
}

@test "on an AArch64 machine, make refuses Unicorn 2.0 and takes 2.1" {
    export PKG_CONFIG_PATH=$PWD:${PKG_CONFIG_PATH-}
    printf 'Name: unicorn\nDescription:\nVersion: 2.0.1\n' >unicorn.pc
    run -2 project_make HOST_ARCH=aarch64 packages-present
    contains "$output" 'needs Unicorn 2.1 or later, and this one has 2.0.1'
    sed -i s/2.0.1/2.1.1/ unicorn.pc
    project_make HOST_ARCH=aarch64 packages-present
}

@test "demangle.h is found among the other headers, as on Fedora, and is named when it is nowhere" {
    mkdir -p root/usr/include
    find /usr/include -mindepth 1 -maxdepth 1 ! -name libiberty ! -name demangle.h -exec ln -st root/usr/include {} +
    compile() {
        PATH=$(only_tools) BUILD=$PWD/build project_make CPPFLAGS="--sysroot=$PWD/root" "$PWD/build/emu/image/demangle.o"
    }
    run -2 compile
    contains "$output" 'the header libiberty/demangle.h, or demangle.h'
    find /usr/include -maxdepth 2 -regex '.*/\(demangle\|libiberty\|ansidecl\)\.h' -exec ln -sft root/usr/include {} +
    compile
}

@test "the Make recipe passes, and then fails on a slowdown" {
    skip_if_sanitized
    use_recipes
    make perf-update perf
    slow_down build
    run -2 make perf
    contains "$output" "grew most in hash_words, at words.c:"
}

@test "the CMake recipe passes under CTest, and then fails on a slowdown" {
    skip_if_sanitized
    use_recipes
    cmake -S . -B 'else where' -DCMAKE_BUILD_TYPE=RelWithDebInfo
    cmake --build 'else where' --target perf-update
    ctest --test-dir 'else where' --no-tests=error
    slow_down 'else where'
    cmake --build 'else where'
    run ! ctest --test-dir 'else where' --output-on-failure
    contains "$output" "grew most in hash_words, at words.c:"
}

@test "Cargo runs a Rust program under Cyclometer, and its bookmarks make a region" {
    skip_if_sanitized
    use_recipes
    cd rust
    cp "$INSTALLED/share/cyclometer/cyclometer.rs" src
    export CARGO_TARGET_DIR=target
    RUSTFLAGS='-D warnings' run -0 cargo run --release --offline
    contains "$output" $((1000 * 1001 * 2001 / 6))
    between "$(total instructions --region squares)" 1000 10000
    cyclometer check --update
    cyclometer check
}

# steps WORKFLOW SHARD: runs the workflow's steps that use Cyclometer; for the shard 'judge', the merging one.
steps() {
    local filter=-v
    [ "$2" != judge ] || filter=-F
    sed -n 's/^ *- run: \(cyclometer .*\)/\1/p' "$1" | grep $filter -e --merge |
        sed "s/\${{ matrix.shard }}/$2/g" | sh -e
}

@test "the GitHub workflows and the Slurm array tell of a slowdown in the same words" {
    skip_if_sanitized
    use_recipes
    make perf-update
    slow_down build
    make

    GITHUB_STEP_SUMMARY=single.md run -1 steps github.yml 1
    contains "$(<single.md)" 'grew most in hash\_words'
    for shard in 1 2 3 4; do
        steps github-matrix.yml $shard
    done
    GITHUB_STEP_SUMMARY=matrix.md run -1 steps github-matrix.yml judge
    cmp single.md matrix.md

    # In place of a cluster, this runs the array's tasks one by one.
    cat >sbatch <<'END'
#!/bin/bash
for option; do
    case $option in --array=1-*) last=${option#*=1-} ;; --wrap=*) task=${option#*=} ;; esac
done
for id in $(seq "$last"); do SLURM_ARRAY_TASK_ID=$id sh -c "$task" || exit; done
END
    chmod +x sbatch
    PATH=$PWD:$PATH run -1 ./with-slurm 3 --write markdown=slurm.md
    cmp single.md slurm.md
}
