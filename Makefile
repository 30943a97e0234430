# make         builds build/cyclometer, and installs nothing
# make demo    installs missing packages, builds, and profiles a sample
# make test    installs missing packages and runs the tests; ONLY=cache runs the files so named
# Other targets live beside what they run, in the *.mk files included at the end.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

LIBRARIES := unicorn capstone libelf libdw sqlite3 inih jansson expat zlib
INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DCYCLOMETER_VERSION='"$(VERSION)"' -Iemu -Iinclude $(INCLUDES) \
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed
LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lZydis -liberty -lresolv -lm

SOURCES := $(sort $(wildcard emu/*/*.c emu/*/*/*.c))
EMBEDDED := $(sort $(wildcard cost_models/*.ini cost_models/tables/*.tsv emu/profile/*.sql emu/report/page/*))
OBJECTS := $(filter-out $(BUILD)/emu/cli/main.o,$(SOURCES:%.c=$(BUILD)/%.o)) $(BUILD)/embedded.o
LIBRARY := $(BUILD)/libcyclometer.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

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

$(BUILD)/embedded.o: emu/base/embedded.S $(EMBEDDED) $(BUILD)/workloads.stripped | packages-present
	@$(CC) -DFILES='$(EMBEDDED:%="%") "workloads.stripped"' -Wa,-I$(BUILD) -c -o $@ $<

packages-present:
	@.ci/packages check build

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
	@.ci/packages install build test
	@$(MAKE) --no-print-directory -j"$$(nproc)" run-tests

run-tests: all $(foreach test,$(UNIT_TESTS),$(if $(findstring $(or $(ONLY),_test),$(notdir $(test))),$(test)))
	@BUILD='$(abspath $(BUILD))' tests/run '$(ONLY)'

clean:
	$(RM) -r $(BUILD)

include $(wildcard .ci/*.mk cost_models/*.mk tests/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
