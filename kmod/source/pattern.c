// SPDX-License-Identifier: GPL-2.0
/* Functions to hook in modules that have yet to come. */

#include <linux/slab.h>

#include "glob.h"
#include "source/pattern.h"
#include "source/safety.h"
#include "symbol.h"

#define STK_MAX_PATTERNS 256

static void stk_pattern_free(struct stk_pattern *pattern)
{
	kfree(pattern->function);
	kfree(pattern->module);
	kfree(pattern);
}

int stk_pattern_add(struct list_head *patterns, struct stk_source *source,
		    const char *function, const char *module,
		    struct netlink_ext_ack *extack)
{
	struct stk_pattern *pattern;
	unsigned int count = 0;

	list_for_each_entry(pattern, patterns, node)
		count++;
	if (count == STK_MAX_PATTERNS || strlen(function) >= KSYM_NAME_LEN ||
	    strlen(module) >= KSYM_NAME_LEN) {
		NL_SET_ERR_MSG(
			extack,
			"there are too many patterns, or one is longer than any name");
		return -E2BIG;
	}
	pattern = kzalloc(sizeof(*pattern), GFP_KERNEL);
	if (!pattern)
		return -ENOMEM;
	pattern->source = source;
	pattern->function = kstrdup(function, GFP_KERNEL);
	pattern->module = kstrdup(module, GFP_KERNEL);
	if (!pattern->function || !pattern->module) {
		stk_pattern_free(pattern);
		return -ENOMEM;
	}
	list_add_tail(&pattern->node, patterns);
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
	return !stk_pattern_is_part(name) ||
	       stk_pattern_is_part(pattern->function) ||
	       !stk_pattern_has_whole(kallsyms, name);
}

void stk_pattern_search(const struct stk_pattern *pattern, struct module *mod,
			void (*found)(struct stk_source *source,
				      unsigned long address))
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod, true);
	unsigned long start[2], size[2];
	unsigned int i;

	if (!kallsyms || !stk_glob(pattern->module, mod->name))
		return;
	stk_module_text(mod, false, &start[0], &size[0]);
	stk_module_text(mod, true, &start[1], &size[1]);
	for (i = 0; i < kallsyms->num_symtab; i++) {
		const Elf_Sym *sym = &kallsyms->symtab[i];
		const char *name =
			stk_symbol_in_text(kallsyms, sym, start[0], size[0]) ?:
				stk_symbol_in_text(kallsyms, sym, start[1],
						   size[1]);

		if (name && stk_pattern_matches(pattern, kallsyms, name))
			found(pattern->source, sym->st_value);
		cond_resched();
	}
}
