/*
 * Turns on fault injection, which Debian's kernels lack. That would add fields to task_struct,
 * which must keep the running kernel's layout, so sched.h is read first.
 */
#include <linux/sched.h>

#define CONFIG_FAULT_INJECTION 1
#define CONFIG_FAULT_INJECTION_DEBUG_FS 1
#define NOTRACE
