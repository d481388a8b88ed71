/* SPDX-License-Identifier: GPL-2.0 */
/* Every command, in the order of --help. The declarations and the tables are made from this. */
#ifndef STKCTL_VIEW_COMMANDS_H
#define STKCTL_VIEW_COMMANDS_H

/* clang-format off */

/* These make a stream. Each has NAME_command in cmd/, and NAME_analysis beside its view. */
#define ANALYSES(X) \
	X(stackcount), \
	X(funcgraph), \
	X(tasks), \
	X(profile), \
	X(top), \
	X(stat), \
	X(trace), \
	X(sched), \
	X(lock), \
	X(kmem), \
	X(stalls), \
	X(watch), \
	X(pstack)

/* These have only NAME_command. */
#define OTHER_COMMANDS(X) \
	X(gostack), \
	X(jstack), \
	X(flame), \
	X(report), \
	X(annotate), \
	X(recover), \
	X(mark), \
	X(list), \
	X(doctor)

/* clang-format on */

#endif /* STKCTL_VIEW_COMMANDS_H */
