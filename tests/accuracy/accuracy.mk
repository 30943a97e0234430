# make accuracy [CPU=NAME] [SET=PATTERN]   predicted cycles beside the committed measurements of that CPU
# make accuracy-here CPU=NAME              measures this machine first, and compares the model with that
# make accuracy-loops CPU=NAME             searches for loops on which this machine and the model disagree
# make accuracy-stated                    fails if the docs or a model state an error that these do not give
# SET is a name, tuning, held-out, kernel, variant, probe or program. SETTINGS='--set l2.latency=13' tries other
# values, and MEASURED=FILE names other measurements.

CPU ?= zen3
SET ?= all
MEASURED ?= tests/accuracy/measured/$(CPU).csv
FIRST_SEED ?= 1
LOOPS ?= 2000
SHRUNK ?= 30

.PHONY: accuracy accuracy-here accuracy-loops accuracy-stated accuracy-tools

$(BUILD)/accuracy/inputs/commands.tsv: $(wildcard tests/accuracy/programs/*)
	@.ci/packages install accuracy
	tests/accuracy/programs/make_inputs $(@D)

$(BUILD)/accuracy/empty_program:
	@mkdir -p $(@D)
	echo 'void _start(void) { __asm__("syscall" : : "a"(60), "D"(0)); }' | gcc -O2 -static -nostdlib -x c -o $@ -

accuracy-tools: all $(BUILD)/workloads $(BUILD)/accuracy/inputs/commands.tsv $(BUILD)/accuracy/empty_program

accuracy: accuracy-tools
	@BUILD='$(BUILD)' tests/accuracy/compare '$(CPU)' '$(MEASURED)' '$(SET:all=.)' $(SETTINGS)

accuracy-here: accuracy-tools
	BUILD='$(BUILD)' tests/accuracy/measure >$(BUILD)/accuracy/here.csv
	@$(MAKE) --no-print-directory accuracy MEASURED=$(BUILD)/accuracy/here.csv

accuracy-loops: all
	@BUILD='$(BUILD)' COMPILE='$(COMPILE_WORKLOADS)' SOURCES='$(WORKLOAD_SOURCES)' \
	    tests/accuracy/loops/search '$(CPU)' $(FIRST_SEED) $(LOOPS) $(SHRUNK) $(SETTINGS)

accuracy-stated: accuracy-tools
	@BUILD='$(BUILD)' tests/accuracy/stated
