# make         builds build/cyclometer, and installs nothing
# make demo    installs missing packages, builds, and profiles a sample
# make test    installs missing packages and runs the tests; ONLY=cache runs the files so named
# Other targets live beside what they run, in the *.mk files included at the end.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
HOST_ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))

LIBRARIES := unicorn capstone libelf libdw sqlite3 inih jansson expat zlib
INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
# Fedora keeps demangle.h among the other headers, and Debian in a folder of its own.
INCLUDES += $(patsubst %/demangle.h,-idirafter %,$(filter %/libiberty/demangle.h, \
    $(shell echo | $(CC) $(CPPFLAGS) -M -include libiberty/demangle.h -xc - 2>/dev/null)))
# By default, compilers for Arm make char unsigned, and round a multiply and an add as one.
SAME_ON_ANY_HOST := -fsigned-char -ffp-contract=off
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DCYCLOMETER_VERSION='"$(VERSION)"' -Iemu -Iinclude $(INCLUDES) \
    $(SAME_ON_ANY_HOST) -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed
LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lZydis -liberty -lresolv -lm

SOURCES := $(sort $(wildcard emu/*/*.c emu/*/*/*.c))
EMBEDDED := $(sort $(wildcard cost_models/*.ini cost_models/tables/*.tsv emu/profile/*.sql emu/report/page/*))
WORKLOADS := $(if $(filter x86_64,$(HOST_ARCH)),workloads.stripped)
OBJECTS := $(filter-out $(BUILD)/emu/cli/main.o,$(SOURCES:%.c=$(BUILD)/%.o)) $(BUILD)/embedded.o
LIBRARY := $(BUILD)/libcyclometer.a

# Most end-to-end tests run x86 programs, so an Arm machine has a list of its own.
ifeq ($(HOST_ARCH),aarch64)
UNIT_SOURCES := $(filter-out tests/unit/x86_%,$(wildcard tests/unit/*.c))
E2E_TESTS := $(wildcard tests/e2e/aarch64*.bats) tests/e2e/block.bats tests/hosts/on_arm.bats
TEST_NEEDS := hosts test-aarch64
else
UNIT_SOURCES := $(wildcard tests/unit/*.c)
E2E_TESTS := $(wildcard tests/e2e/*.bats)
TEST_NEEDS := test
endif
TESTS = $(foreach test,$(sort $(E2E_TESTS) $(filter %_test.c,$(UNIT_SOURCES))), \
    $(if $(findstring $(or $(ONLY),.),$(notdir $(test))),$(test)))
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(TESTS)))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(UNIT_SOURCES)))

.PHONY: all demo test run-tests clean packages-present
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/%.o

all: $(BUILD)/cyclometer

$(BUILD)/cyclometer: $(BUILD)/emu/cli/main.o $(OBJECTS)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(LDLIBS)

$(LIBRARY): $(OBJECTS)
	@$(RM) $@
	@$(AR) rcsT $@ $^

$(BUILD)/%.o: %.c | packages-present
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

$(BUILD)/embedded.o: emu/base/embedded.S $(EMBEDDED) $(WORKLOADS:%=$(BUILD)/%) | packages-present
	@$(CC) -DFILES='$(patsubst %,"%",$(EMBEDDED) $(WORKLOADS))' -Wa,-I$(BUILD) -c -o $@ $<

packages-present:
	@.ci/packages check build
ifeq ($(HOST_ARCH),aarch64)
	@pkg-config --atleast-version=2.1 unicorn || { echo "An AArch64 machine needs Unicorn 2.1 or later," \
	    "and this one has $$(pkg-config --modversion unicorn). See docs/install.md."; false; } >&2
endif

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/tests/unit/support.a $(LIBRARY)
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT)
	@mkdir -p $(@D)
	@$(RM) $@
	@$(AR) rcsT $@ $^

# These start make again, because pkg-config's answers change once the packages are in.
demo:
	@.ci/packages install build
	@$(MAKE) --no-print-directory -j"$$(nproc)" all
	$(CC) -O2 -g -Iinclude -o $(BUILD)/tour samples/tour.c
	$(BUILD)/cyclometer run $(BUILD)/tour

test:
	@.ci/packages install build $(TEST_NEEDS)
	@$(MAKE) --no-print-directory -j"$$(nproc)" run-tests

run-tests: all $(UNIT_TESTS)
	@BUILD='$(abspath $(BUILD))' tests/run $(TESTS)

clean:
	$(RM) -r $(BUILD)

include $(wildcard .ci/*.mk cost_models/*.mk tests/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
