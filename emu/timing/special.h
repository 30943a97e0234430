/* The instructions that leave the usual path: those that serialise, and those whose accesses are not one
 * plain load and one plain store. Only masked accesses, gathers and scatters are ever compiled. */
#pragma once

struct run;
struct uop;

void run_special_uop(struct run *run, const struct uop *uop);
