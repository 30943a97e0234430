/* The instructions that leave the usual path: those that serialise, and those whose accesses are not one
 * plain load and one plain store. They are only ever interpreted. */
#pragma once

struct run;
struct uop;

void run_special_uop(struct run *run, const struct uop *uop);
