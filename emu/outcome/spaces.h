/* Keeps a page table for each address space, and gives the hierarchy the running one. */
#pragma once

#include "outcome/internal.h"

void spaces_read_event(struct annotator *annotator, enum record_kind kind, const struct trace_event *event);
void spaces_clear(struct spaces *spaces);
