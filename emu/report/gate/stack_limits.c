#include "report/gate/stack_limits.h"

#include "base/text.h"

typedef ARRAY(struct stack_limit {
    const char *name; /* or NULL */
    uint64_t bytes;
}) stack_limit_list;

/* The names point into the text. */
static bool parse(stack_limit_list *limits, char *text, struct error *error)
{
    for (char *item; (item = strsep(&text, ","));) {
        char *amount = strchr(item, '=') ? strrchr(item, '=') + 1 : item;
        struct stack_limit *limit = array_push(limits);
        if (!text_to_size(text_trim(amount), &limit->bytes))
            return error_set(error, "max_stack takes bytes, as in 512 or main=1K, worker=256, not '%s'",
                             text_trim(item));
        if (amount != item) {
            amount[-1] = '\0';
            limit->name = text_trim(item);
        }
    }
    return true;
}

static bool applies(const struct stack_limit *limit, const stack_limit_list *limits,
                    const struct stack_depth *stack)
{
    array_each(other, limits)
        if (other->name && text_equal(other->name, stack->name))
            return other == limit;
    return !limit->name;
}

static bool check(const stack_limit_list *limits, const stack_depth_list *stacks, struct error *error)
{
    if (!stacks->count)
        return error_set(
            error, "It has max_stack, but no stack's depth was measured. That is done only for firmware.");
    array_each(limit, limits) {
        bool is_used = !limit->name;
        array_each(stack, stacks) {
            is_used |= applies(limit, limits, stack);
            if (applies(limit, limits, stack) && stack->bytes > limit->bytes)
                return error_set(error, "Its stack '%s' reached %s bytes, and max_stack allows %s.",
                                 stack->name, text_grouped(stack->bytes).text,
                                 text_grouped(limit->bytes).text);
        }
        if (!is_used)
            return error_set(
                error,
                "Its max_stack names '%s' twice, or it has no such stack. 'cyclometer run' lists them.",
                limit->name);
    }
    return true;
}

bool stack_limits_check(const char *text, const stack_depth_list *stacks, struct error *error)
{
    stack_limit_list limits = {0};
    char *copy = text_copy(text);
    bool holds = parse(&limits, copy, error) && (!stacks || check(&limits, stacks, error));
    free(limits.items);
    free(copy);
    return holds;
}
