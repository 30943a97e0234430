/* The last step in planning a block: what follows from its uops as a whole. */
#pragma once

#include "plan/plan.h"

/* Divides the uops into groups for renaming, and says which ports each should try first. */
void groups_form(struct plan *plan, const struct core_parameters *core);
