# make fuzz   runs each libFuzzer target for FUZZ_ROUNDS of a second or so, after its kept cases; ONLY=elf picks one
FUZZ_ROUNDS ?= 5
# libFuzzer keeps the input when a target calls exit, but does not see fatal's _exit.
FUZZ_CFLAGS := -w -O1 -gline-tables-only -D_exit=exit \
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*$(ONLY)*fuzz.c))

.PHONY: fuzz fuzzers
fuzz:
	@.ci/packages install build fuzz
	@$(MAKE) --no-print-directory -j"$$(nproc)" all
	@$(MAKE) --no-print-directory -j"$$(nproc)" fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)'
	@BUILD='$(abspath $(BUILD))' tests/fuzz/run $(FUZZ_ROUNDS) '$(ONLY)'

fuzzers: $(filter %_fuzz,$(FUZZERS))

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/fuzz.o \
    $(BUILD)/tests/unit/x86_machine.o $(BUILD)/tests/unit/trace_sink.o $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(LIBRARY) $(LDLIBS) -lcmocka

$(BUILD)/tests/fuzz/firmware_fuzz: LDLIBS += -Wl,--wrap=open,--wrap=remove,--wrap=rename
