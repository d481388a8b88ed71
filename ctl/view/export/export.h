/* SPDX-License-Identifier: GPL-2.0 */
/* Views that write a stream in the formats of other programs. */
#ifndef STKCTL_VIEW_EXPORT_EXPORT_H
#define STKCTL_VIEW_EXPORT_EXPORT_H

#include "view/view.h"

/* Each gives its view, or fails if that can't show a stream with @settings. */
int export_pprof(const struct settings *settings, const struct view_ops **ops);
int export_perfetto(const struct settings *settings,
		    const struct view_ops **ops);

#endif /* STKCTL_VIEW_EXPORT_EXPORT_H */
