// SPDX-License-Identifier: GPL-2.0
/* The few stacks that have the most samples. */
#include "view/hottest.h"

#define MAX_SHOWN 5 /* in text */

/* A key is this, and then a struct stack. */
struct process {
	u64 pid;
	char comm[STK_COMM_LEN];
};

void hottest_add(struct hottest *hottest, struct view *view,
		 const struct event *event)
{
	struct buf *key = &view->key;
	struct process *process;
	u64 *count;

	key->size = 0;
	process = buf_fill(key, 0, sizeof(*process));
	if (event->who) {
		process->pid = event->who->tgid;
		memcpy(process->comm, event->who->comm,
		       strlen(event->who->comm));
	}
	stack_load(view, event, 0, key);
	count = map_get(&hottest->counts, key->data, key->size, sizeof(*count));
	*count += event->value;
	hottest->total += event->value;
}

static int largest_first(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)b, *(const u64 *)a);
}

static void print_count(const struct hottest *hottest, struct printer *out,
			const u64 *count, u64 length)
{
	const struct process *process = map_key(count);

	json_begin(out, "stack");
	json_uint(out, "last_ns", length);
	print_uint(out, "samples", *count, 6);
	if (!is_json(out))
		buf_printf(&out->buf, " %3llu%%  ",
			   *count * 100 / (hottest->total ?: 1));
	print_process(out, process->comm, process->pid, 0);
	print_text(out, "\n");
	print_stack(out, (const void *)(process + 1), "               ", 0);
	json_end(out);
}

void hottest_print(struct hottest *hottest, struct printer *out, u64 length)
{
	size_t count = map_count(&hottest->counts), shown = count, i;

	if (!is_json(out)) {
		shown = min_u64(count, MAX_SHOWN);
		print_text(out, "\nHottest stacks of the last ");
		print_time(out, NULL, length, NSEC_PER_SEC, 0);
		buf_printf(&out->buf, " s, in %llu samples:\n", hottest->total);
	}
	map_sort(&hottest->counts, largest_first);
	for (i = 0; i < shown; i++)
		print_count(hottest, out, map_at(&hottest->counts, i), length);
	if (shown < count)
		buf_printf(&out->buf, "  and %zu more\n", count - shown);
}

void hottest_free(struct hottest *hottest)
{
	map_free(&hottest->counts);
	hottest->total = 0;
}
