# aarch64_later.bats runs the instructions that this program lists.

run-tests: $(BUILD)/tests/e2e/arm_words

$(BUILD)/tests/e2e/arm_words: $(BUILD)/tests/e2e/arm_words.o $(LIBRARY)
	@$(LINK) -o $@ $^ $(LDLIBS)
