// SPDX-License-Identifier: GPL-2.0
/* What the kernel says is at an address now. */

#include <linux/kernel.h>
#include <linux/string.h>

#include "base/kallsyms.h"
#include "base/module_list.h"

/* The only exported lookup prints "name+0x10/0x80 [module]". */
bool stk_symbol_lookup(struct stk_name *name, unsigned long address)
{
	/* cppcheck-suppress ctuuninitvar ; the text is only written to at first */
	char *rest = name->text, *offset, *size;
	unsigned long from_start;

	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return false;
	address |= stk_kallsyms_bit(address);
	sprint_symbol(name->text, address);
	name->function = strsep(&rest, "+");
	offset = strsep(&rest, "/");
	size = strsep(&rest, " ");
	if (!size || kstrtoul(offset, 16, &from_start) ||
	    kstrtoul(size, 16, &name->size))
		return false;

	name->start = address - from_start;
	if (name->start & stk_kallsyms_bit(address)) {
		name->start--;
		name->size = ALIGN(name->size, 2);
	}
	name->module = rest ? strsep(&rest, "]") + strlen("[") : "";
	return true;
}

/* BPF programs have no module name, yet they come and go. */
bool stk_symbol_permanent(const struct stk_name *name)
{
	return !*name->module && !strstarts(name->function, "bpf_prog_") &&
	       !strstarts(name->function, "bpf_trampoline_") &&
	       !strstarts(name->function, "bpf_dispatcher_");
}

/* ftrace's and kprobes' text has no name, or that of a made-up module. */
bool stk_symbol_is_compiled(unsigned long address)
{
	struct stk_name name = {};

	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return stk_module_list_find(NULL, address);
	if (!stk_symbol_lookup(&name, address))
		return false;
	return *name.module ? !strstarts(name.module, "__builtin") :
			      stk_symbol_permanent(&name);
}
