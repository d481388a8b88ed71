// SPDX-License-Identifier: GPL-2.0
/* Functions to hook in modules that have yet to come. */

#include <linux/slab.h>
#include <stk/netlink.h>

#include "core/attr.h"
#include "core/glob.h"
#include "source/pattern.h"
#include "source/safety.h"
#include "symbol/symbol.h"

static void stk_pattern_free(struct stk_pattern *pattern)
{
	kfree(pattern->function);
	kfree(pattern->module);
	kfree(pattern);
}

int stk_pattern_add(struct list_head *patterns,
		    const struct stk_pattern *pattern,
		    struct netlink_ext_ack *extack)
{
	struct stk_pattern *copy;
	unsigned int count = 0;

	list_for_each_entry(copy, patterns, node) {
		if (copy->kind == pattern->kind &&
		    copy->flags == pattern->flags &&
		    !strcmp(copy->function, pattern->function) &&
		    !strcmp(copy->module, pattern->module))
			return 0;
		count++;
	}
	if (count == STK_MAX_PATTERNS ||
	    strlen(pattern->function) >= KSYM_NAME_LEN ||
	    strlen(pattern->module) >= KSYM_NAME_LEN)
		return stk_refuse(
			extack, -E2BIG,
			"there are too many patterns, or one is longer than any name");
	copy = kmemdup(pattern, sizeof(*pattern), GFP_KERNEL);
	if (!copy)
		return -ENOMEM;
	copy->function = kstrdup(pattern->function, GFP_KERNEL);
	copy->module = kstrdup(pattern->module, GFP_KERNEL);
	if (!copy->function || !copy->module) {
		stk_pattern_free(copy);
		return -ENOMEM;
	}
	list_add_tail(&copy->node, patterns);
	return 0;
}

void stk_patterns_destroy(struct list_head *patterns)
{
	struct stk_pattern *pattern, *next;

	list_for_each_entry_safe(pattern, next, patterns, node)
		stk_pattern_free(pattern);
	INIT_LIST_HEAD(patterns);
}

static bool stk_pattern_is_part(const char *name)
{
	return strstr(name, ".part.");
}

/* Whether the module has the function, or a clone of it, that @part was split off from. */
static bool stk_pattern_has_whole(const struct mod_kallsyms *kallsyms,
				  const char *part)
{
	size_t stem = strcspn(part, ".");
	unsigned int i;

	for (i = 0; i < kallsyms->num_symtab; i++) {
		const char *name = kallsyms->strtab +
				   kallsyms->symtab[i].st_name;

		if (!strncmp(name, part, stem) &&
		    (!name[stem] || name[stem] == '.') &&
		    !stk_pattern_is_part(name) &&
		    !stk_safety_not_function(name))
			return true;
	}
	return false;
}

/* A clone goes by its original's name too. A part beside its whole would count a call twice. */
static bool stk_pattern_matches(const struct stk_pattern *pattern,
				const struct mod_kallsyms *kallsyms,
				const char *name)
{
	size_t length = strcspn(name, ".");
	char stem[KSYM_NAME_LEN];

	if (!stk_glob(pattern->function, name)) {
		if (!name[length] || length >= sizeof(stem))
			return false;
		memcpy(stem, name, length);
		stem[length] = '\0';
		if (!stk_glob(pattern->function, stem))
			return false;
	}
	/* To a tree, though, a part is a child like any other. */
	return !stk_pattern_is_part(name) || pattern->kind > STK_HOOK_RETURN ||
	       stk_pattern_is_part(pattern->function) ||
	       !stk_pattern_has_whole(kallsyms, name);
}

unsigned long stk_pattern_next(const struct stk_pattern *pattern,
			       struct module *mod, bool with_init,
			       unsigned int *index)
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod,
								 with_init);

	if (!kallsyms || !stk_glob(pattern->module, mod->name))
		return 0;
	while (*index < kallsyms->num_symtab) {
		unsigned int at = (*index)++;
		const char *name = stk_module_function(mod, with_init, at);

		if (name && stk_pattern_matches(pattern, kallsyms, name))
			return stk_sym_address(&kallsyms->symtab[at]);
		cond_resched();
	}
	return 0;
}
