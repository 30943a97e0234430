# make lint   the formatter, the linters, the layering of emu/, and the compiler with warnings as errors

project_files = $(shell find $(1) -type f $(2) | sort)
C_FILES = $(call project_files,emu include cost_models samples tests,\( -name '*.[ch]' -o -name '*.cpp' \))
SHELL_FILES = $(call project_files,tests,-name '*.ba[ts][sh]') $(shell grep -rlE '^#!/bin/(ba)?sh' .ci cost_models samples tests)
TIDY_TARGETS = $(addprefix lint-tidy/,$(filter %.c %.cpp,$(C_FILES)))

.PHONY: lint lint-format lint-shell lint-awk lint-layers lint-types lint-types-aarch64 lint-page
lint: lint-format lint-shell lint-awk lint-layers lint-types lint-types-aarch64 lint-page $(TIDY_TARGETS)

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	@shellcheck -x -P SCRIPTDIR $(sort $(SHELL_FILES))

lint-awk:
	@for file in $(call project_files,.ci cost_models tests,-name '*.awk'); do gawk --posix -o/dev/null -f $$file || exit; done

lint-layers: $(filter $(BUILD)/emu/linux/%,$(OBJECTS))
	@.ci/layers
	@.ci/cycles $^

lint-types:
	@$(CC) $(SOURCE_FLAGS) -Werror -fsyntax-only $(SOURCES)

# That machine's C library has names and types of its own. The other libraries' headers are the same.
lint-types-aarch64:
	@aarch64-linux-gnu-gcc $(SOURCE_FLAGS) -idirafter /usr/include -Werror -fsyntax-only $(SOURCES)

lint-tidy/tests/e2e/programs/arm_features.c: TIDY_FLAGS := --target=aarch64-linux-gnu -march=armv8.2-a+crypto+dotprod+fp16
lint-tidy/tests/e2e/programs/arm_forms.c lint-tidy/tests/e2e/programs/arm_scalable.c: \
    TIDY_FLAGS := --target=aarch64-linux-gnu -march=armv9-a
$(filter lint-tidy/samples/firmware/% lint-tidy/tests/e2e/programs/firmware/%.c,$(TIDY_TARGETS)): \
    TIDY_FLAGS := --target=thumbv7em-none-eabihf -isystem /usr/include/newlib
lint-tidy/tests/accuracy/advice/kernels.c: TIDY_FLAGS := -mavx2 -mfma
lint-tidy/%.c:
	@output=$$(clang-tidy --quiet $*.c -- $(SOURCE_FLAGS) $(TIDY_FLAGS) -w 2>&1) || { echo "$$output"; false; }

lint-tidy/%.cpp:
	@output=$$(clang-tidy --quiet $*.cpp -- -std=c++17 -Iinclude -w 2>&1) || { echo "$$output"; false; }
