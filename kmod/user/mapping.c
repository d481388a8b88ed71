// SPDX-License-Identifier: GPL-2.0
/* Mappings on their way to the reader. Each holds its file until then. */

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <net/netlink.h>

#include "compat/memory.h"
#include "user/mapping.h"
#include "user/release.h"

/* A reader comes every second; this is several thousand new processes. */
#define STK_MAX_MAPPINGS 65536
#define STK_MAPPING_MAX (sizeof(struct stk_mapping) + PATH_MAX + STK_ALIGN)
/* The most pieces that moved code and data are in, and the padding between segments. */
#define STK_MAX_MOVED_PIECES 4
#define STK_MAX_SEGMENT_GAP SZ_4M
/* The code of several large programs. */
#define STK_RESERVED_MAPPINGS 256

struct stk_mapping_entry {
	struct list_head node;
	struct work_struct release;
	struct path path; /* zeroed without a file */
	struct file *file; /* holds @path in an entry from the reserve */
	char name[16];
	struct stk_mapping record;
};

void stk_mappings_init(struct stk_mappings *mappings)
{
	raw_spin_lock_init(&mappings->lock);
	INIT_LIST_HEAD(&mappings->queue);
	INIT_LIST_HEAD(&mappings->handed);
	INIT_LIST_HEAD(&mappings->reserve);
}

void stk_mappings_restock(struct stk_mappings *mappings)
{
	while (READ_ONCE(mappings->reserved) < STK_RESERVED_MAPPINGS) {
		struct stk_mapping_entry *entry = kzalloc(sizeof(*entry),
							  GFP_KERNEL);

		if (!entry)
			return;
		raw_spin_lock_irq(&mappings->lock);
		list_add(&entry->node, &mappings->reserve);
		mappings->reserved++;
		raw_spin_unlock_irq(&mappings->lock);
	}
}

static struct stk_mapping_entry *stk_mapping_alloc(
	struct stk_mappings *mappings, gfp_t gfp)
{
	struct stk_mapping_entry *entry;
	unsigned long flags;

	if (gfp)
		return kzalloc(sizeof(*entry), gfp | __GFP_NOWARN);
	raw_spin_lock_irqsave(&mappings->lock, flags);
	entry = list_first_entry_or_null(&mappings->reserve,
					 struct stk_mapping_entry, node);
	if (entry) {
		list_del(&entry->node);
		mappings->reserved--;
	}
	raw_spin_unlock_irqrestore(&mappings->lock, flags);
	return entry;
}

/* On some old kernels the private data is something else, with no such name. */
static void stk_mapping_name(struct stk_mapping_entry *entry,
			     const struct vm_special_mapping *special)
{
	const char *name;

	if (copy_from_kernel_nofault(&name, &special->name, sizeof(name)) ||
	    copy_from_kernel_nofault(entry->name, name,
				     sizeof(entry->name) - 1) ||
	    entry->name[0] != '[')
		entry->name[0] = '\0';
}

/* An overlay maps another file than the one that was run, under the same name. */
static bool stk_mapping_is_program(const struct vm_area_struct *vma)
{
	const struct file *program;
	bool same;

	rcu_read_lock();
	program = rcu_dereference(vma->vm_mm->exe_file);
	same = program &&
	       program->f_path.dentry == file_user_path(vma->vm_file)->dentry;
	rcu_read_unlock();
	return same;
}

static void stk_mapping_free(struct stk_mapping_entry *entry)
{
	if (entry->file)
		fput(entry->file);
	else if (entry->path.dentry)
		path_put(&entry->path);
	kfree(entry);
}

/* The range is that of @vma, and the file that of @source. */
static bool stk_mappings_queue(struct stk_mappings *mappings,
			       const struct vm_area_struct *vma,
			       const struct vm_area_struct *source,
			       const struct stk_mapping *head, gfp_t gfp)
{
	struct file *file = source->vm_file;
	struct stk_mapping_entry *entry;
	unsigned long flags;

	if (READ_ONCE(mappings->count) >= STK_MAX_MAPPINGS)
		return false;
	entry = stk_mapping_alloc(mappings, gfp);
	if (!entry)
		return false;

	entry->record = *head;
	entry->record.header.type = STK_REC_MAPPING;
	entry->record.start = vma->vm_start;
	entry->record.end = vma->vm_end;
	if (file && S_ISREG(file_inode(file)->i_mode)) {
		entry->path = file->f_path;
		/* A reference to a path takes a lock; one to a file keeps that open. */
		if (gfp)
			path_get(&entry->path);
		else
			entry->file = get_file(file);
		entry->record.offset = ((u64)source->vm_pgoff << PAGE_SHIFT) -
				       (source->vm_start - vma->vm_start);
		entry->record.file = (unsigned long)d_inode(entry->path.dentry);
		if (stk_mapping_is_program(source))
			entry->record.header.flags |= STK_MAPPING_PROGRAM;
		if (stk_file_is_remote(file))
			entry->record.header.flags |= STK_MAPPING_REMOTE;
		if (source != vma)
			entry->record.header.flags |= STK_MAPPING_GUESS;
	} else if (!file && stk_vma_is_nameless_vdso(vma)) {
		memcpy(entry->name, "[vdso]", sizeof("[vdso]"));
	} else if (!file && vma->vm_ops) {
		stk_mapping_name(entry, vma->vm_private_data);
	}

	raw_spin_lock_irqsave(&mappings->lock, flags);
	list_add_tail(&entry->node, &mappings->queue);
	mappings->count++;
	raw_spin_unlock_irqrestore(&mappings->lock, flags);
	return true;
}

/* Huge pages and shared memory have a file, but one that is only a handle. */
static bool stk_vma_is_anonymous(const struct vm_area_struct *vma)
{
	const struct inode *inode;

	if (!vma->vm_file)
		return !vma->vm_ops;
	inode = file_inode(vma->vm_file);
	return inode->i_sb->s_magic == HUGETLBFS_MAGIC ||
	       (inode->i_sb->s_magic == TMPFS_MAGIC && !inode->i_nlink &&
		vma->vm_flags & VM_SHARED);
}

/*
 * Programs copy their code to anonymous memory in its place, to get huge pages. The file's
 * data then follows, without the part of the file that comes before it.
 */
static struct vm_area_struct *stk_vma_rest_of_file(struct vm_area_struct *vma)
{
	struct vm_area_struct *next = vma;
	int pieces = STK_MAX_MOVED_PIECES;

	while (next && stk_vma_is_anonymous(next) && pieces--)
		next = stk_vma_next(vma->vm_mm, next);
	if (!next || next == vma || !next->vm_file || !next->vm_pgoff ||
	    !S_ISREG(file_inode(next->vm_file)->i_mode) ||
	    next->vm_start - vma->vm_end >
		    ((u64)next->vm_pgoff << PAGE_SHIFT) + STK_MAX_SEGMENT_GAP)
		return NULL;
	return next;
}

bool stk_mappings_add(struct stk_mappings *mappings, struct vm_area_struct *vma,
		      const struct stk_mapping *head, gfp_t gfp)
{
	struct vm_area_struct *rest = stk_vma_rest_of_file(vma);

	return stk_mappings_queue(mappings, vma, vma, head, gfp) &&
	       (!rest || stk_mappings_queue(mappings, vma, rest, head, gfp));
}

static void stk_mappings_release(struct work_struct *work)
{
	struct stk_mapping_entry *first, *entry, *next;

	first = container_of(work, struct stk_mapping_entry, release);
	list_for_each_entry_safe(entry, next, &first->node, node) {
		stk_mapping_free(entry);
		cond_resched();
	}
	stk_mapping_free(first);
}

/* The first entry becomes the head of the others. */
static void stk_mappings_free(struct list_head *list)
{
	struct stk_mapping_entry *first =
		list_first_entry_or_null(list, struct stk_mapping_entry, node);

	if (!first)
		return;
	list_del_init(list);
	INIT_WORK(&first->release, stk_mappings_release);
	stk_release_queue(&first->release);
}

static void stk_mapping_describe(struct stk_mapping *record,
				 const struct stk_mapping_entry *entry)
{
	const char *path = entry->name;
	size_t length, room;

	*record = entry->record;
	if (entry->path.dentry)
		path = d_path(&entry->path, record->path, PATH_MAX);
	if (IS_ERR(path))
		path = "[path too long]";
	length = strlen(path);
	room = ALIGN(length + 1, STK_ALIGN);
	memmove(record->path, path, length);
	memset(record->path + length, 0, room - length);
	record->header.size = sizeof(*record) + room;
}

int stk_mappings_hand_out(struct stk_mappings *mappings, struct sk_buff *reply)
{
	struct stk_mapping *record = kmalloc(STK_MAPPING_MAX, GFP_KERNEL);
	u32 ticket;

	if (!record)
		return -ENOMEM;
	stk_mappings_free(&mappings->handed);

	for (ticket = 0;; ticket++) {
		struct stk_mapping_entry *entry;

		/* Others only add, so the first stays the first. */
		raw_spin_lock_irq(&mappings->lock);
		entry = list_first_entry_or_null(&mappings->queue,
						 struct stk_mapping_entry,
						 node);
		raw_spin_unlock_irq(&mappings->lock);
		if (!entry)
			break;

		entry->record.ticket = ticket;
		stk_mapping_describe(record, entry);
		if (nla_append(reply, record->header.size, record))
			break;

		raw_spin_lock_irq(&mappings->lock);
		list_move_tail(&entry->node, &mappings->handed);
		mappings->count--;
		raw_spin_unlock_irq(&mappings->lock);
	}
	kfree(record);
	return 0;
}

struct file *stk_mappings_open(struct stk_mappings *mappings, u32 ticket)
{
	struct stk_mapping_entry *entry;

	list_for_each_entry(entry, &mappings->handed, node) {
		/* With O_PATH, this calls neither the file system nor a listener. */
		if (entry->record.ticket == ticket && entry->path.dentry)
			return dentry_open(&entry->path, O_PATH,
					   current_cred());
	}
	return ERR_PTR(-ENOENT);
}

void stk_mappings_destroy(struct stk_mappings *mappings)
{
	stk_mappings_free(&mappings->handed);
	stk_mappings_free(&mappings->queue);
	stk_mappings_free(&mappings->reserve);
}
