#include "image/demangle.h"

#include <demangle.h>

#include "base/text.h"

char *demangle(const char *symbol)
{
    char *name = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
    return name ? name : text_copy(symbol);
}
