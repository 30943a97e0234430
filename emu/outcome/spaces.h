/* Keeps a page table for each address space, and gives the hierarchy the running one. */
#pragma once

#include "outcome/internal.h"

void spaces_read_event(struct annotator *annotator, enum record_kind kind, const struct trace_event *event);
struct page_table *spaces_running(struct spaces *spaces);
void spaces_clear(struct spaces *spaces);
