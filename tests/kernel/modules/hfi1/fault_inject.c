/* The kernel's fault-inject.c, given a task with the two fields that this kernel's tasks lack. */
#include <linux/debugfs.h>
#include <linux/fault-inject.h>
#include <linux/interrupt.h>
#include <linux/random.h>
#include <linux/stacktrace.h>

static struct unmarked_task {
  int make_it_fail;
  unsigned int fail_nth;
} unmarked_task;

#define task_struct unmarked_task
#undef current
#define current (&unmarked_task)
#include "lib/fault-inject.c"
