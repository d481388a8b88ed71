/* SPDX-License-Identifier: GPL-2.0 */
/* Mappings on their way to the reader. Each holds its file until then. */
#ifndef STK_USER_MAPPING_H
#define STK_USER_MAPPING_H

#include <linux/fs.h>
#include <linux/mm_types.h>
#include <linux/skbuff.h>
#include <stk/record.h>

struct stk_mappings {
	raw_spinlock_t lock; /* the next four */
	struct list_head queue;
	unsigned int count;
	struct list_head reserve;
	unsigned int reserved;
	struct list_head handed; /* those of the latest reply */
};

/* Only a file system with a server has to ask again about a name. An overlay inherits that. */
static inline bool stk_file_is_remote(const struct file *file)
{
	return READ_ONCE(file->f_path.dentry->d_flags) & DCACHE_OP_REVALIDATE;
}

void stk_mappings_init(struct stk_mappings *mappings);
/* May sleep. Fills the reserve, as far as there is memory. */
void stk_mappings_restock(struct stk_mappings *mappings);

/*
 * Under the mmap lock. @head has the space, the stamp, the pid and the flags. False
 * if there is no room. With a @gfp of 0 it draws on the reserve, and runs in any context but an NMI.
 */
bool stk_mappings_add(struct stk_mappings *mappings, struct vm_area_struct *vma,
		      const struct stk_mapping *head, gfp_t gfp);

/*
 * These may sleep, but wait for no file system. They need the capture's lock or its last
 * reference.
 */
int stk_mappings_hand_out(struct stk_mappings *mappings, struct sk_buff *reply);
struct file *stk_mappings_open(struct stk_mappings *mappings, u32 ticket);
void stk_mappings_destroy(struct stk_mappings *mappings);

#endif /* STK_USER_MAPPING_H */
