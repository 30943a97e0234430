# make test-threads   the ring between the two threads, under ThreadSanitizer
# Its runtime needs addresses that the kernel has not spread too widely, hence setarch.
.PHONY: test-threads
test-threads:
	@mkdir -p $(BUILD)
	@$(CC) $(SOURCE_FLAGS) -O1 -g -fsanitize=thread -o $(BUILD)/feed_test_tsan tests/unit/feed_test.c \
	    emu/engine/trace.c emu/sim/feed.c emu/sim/ring.c $(addprefix emu/base/,error.c memory.c text.c) -lcmocka
	@CMOCKA_MESSAGE_OUTPUT=TAP setarch -R $(BUILD)/feed_test_tsan
