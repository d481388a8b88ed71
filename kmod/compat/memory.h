/* SPDX-License-Identifier: GPL-2.0 */
/* The address spaces of processes. */
#ifndef STK_COMPAT_MEMORY_H
#define STK_COMPAT_MEMORY_H

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "arch/arch.h"

#ifndef HAVE_MMAP_LOCK
#define mmap_read_lock(mm) down_read(&(mm)->mmap_sem)
#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)
#endif

#ifndef HAVE_MMGET
#define mmget(mm) atomic_inc(&(mm)->mm_users)
#define mmgrab(mm) atomic_inc(&(mm)->mm_count)
#define mmget_not_zero(mm) atomic_inc_not_zero(&(mm)->mm_users)
#endif

#ifndef HAVE_SPECIAL_MAPPING
struct vm_special_mapping {
	const char *name;
};
#endif

/* Before Linux 3.16, x86 gives the vDSO's mapping no name, and knows it by its address. */
#if defined(CONFIG_X86) && !defined(HAVE_SPECIAL_MAPPING)
#define stk_vma_is_nameless_vdso(vma) \
	((vma)->vm_start == (unsigned long)(vma)->vm_mm->context.vdso)
#else
#define stk_vma_is_nameless_vdso(vma) false
#endif

#ifdef HAVE_ACCESS_OK_TYPE
#define stk_access_ok(address, size) access_ok(VERIFY_WRITE, address, size)
#else
#define stk_access_ok access_ok
#endif

#ifndef untagged_addr
#define untagged_addr(address) (address)
#endif
#ifndef untagged_addr_remote
#define untagged_addr_remote(mm, address) untagged_addr(address)
#endif

#ifndef HAVE_KMAP_LOCAL
#define kmap_local_page kmap_atomic
#define kunmap_local kunmap_atomic
#endif

#ifndef HAVE_RAW_COPY
#define raw_copy_from_user __copy_from_user_inatomic
#endif

#ifndef HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

/* Without the flag, a swapped page is asked for, but not waited for. None is made. */
#ifdef HAVE_FOLL_NOFAULT
#define stk_nofault_reads_file(vma, address) false
#else
#define FOLL_NOFAULT (FOLL_NOWAIT | FOLL_DUMP)

/* A file's page is asked for too, and some file systems wait while they are asked. */
static inline bool stk_nofault_reads_file(struct vm_area_struct *vma,
					  unsigned long address)
{
	struct page *page = find_get_page(vma->vm_file->f_mapping,
					  linear_page_index(vma, address));
	bool reads = !page || !PageUptodate(page) ||
		     (!PageCompound(page) && PageReadahead(page));

	if (page)
		put_page(page);
	return reads;
}
#endif

/* Whether the lock that mm_access() waits for is held by an exec. */
static inline bool stk_task_execs(struct task_struct *task)
{
#ifdef HAVE_EXEC_UPDATE_LOCK
	if (!down_read_trylock(&task->signal->exec_update_lock))
		return true;
	up_read(&task->signal->exec_update_lock);
	return false;
#else
	return mutex_is_locked(&task->signal->cred_guard_mutex);
#endif
}

/* Under the mmap lock. */
static inline bool stk_get_user_page(struct mm_struct *mm,
				     unsigned long address, unsigned int flags,
				     struct page **page)
{
#if defined(HAVE_GUP_INNER)
	/* The outer forms take no flags here, and have as many parameters as later ones. */
#ifdef FOLL_REMOTE
	flags |= FOLL_REMOTE;
#endif
	return __get_user_pages(NULL, mm, address, 1,
				flags | FOLL_GET | FOLL_TOUCH, page, NULL,
				NULL) == 1;
#elif defined(HAVE_GUP_WITHOUT_VMAS)
	return get_user_pages_remote(mm, address, 1, flags, page, NULL) == 1;
#elif defined(HAVE_GUP_WITHOUT_TASK)
	return get_user_pages_remote(mm, address, 1, flags, page, NULL, NULL) ==
	       1;
#elif defined(HAVE_GUP_LOCKED)
	return get_user_pages_remote(NULL, mm, address, 1, flags, page, NULL,
				     NULL) == 1;
#else
	return get_user_pages_remote(NULL, mm, address, 1, flags, page, NULL) ==
	       1;
#endif
}

static inline unsigned long stk_copy_as_user(void *to, const void __user *from,
					     size_t size)
{
#ifdef HAVE_SET_FS
	/* Under KERNEL_DS, arm64 faults on every access to user space. */
	mm_segment_t limit = get_fs();
	unsigned long left;

	set_fs(USER_DS);
	left = raw_copy_from_user(to, from, size);
	set_fs(limit);
	return left;
#else
	return raw_copy_from_user(to, from, size);
#endif
}

/* The usual forms check their buffer under a lock, or warn in an interrupt. */
static inline bool stk_user_read_nofault(void *to, const void __user *from,
					 size_t size)
{
	unsigned long left;

	if ((__force unsigned long)from > TASK_SIZE - size)
		return false;
	pagefault_disable();
	left = stk_copy_as_user(to, from, size);
	pagefault_enable();
	return !left;
}

/* Before Linux 5.8, x86 warns of an address that is not canonical. */
static inline bool stk_kernel_read_nofault(void *to, unsigned long from,
					   size_t size)
{
#if defined(CONFIG_X86_64) && !defined(HAVE_COPY_NOFAULT)
	if ((long)from >> __VIRTUAL_MASK_SHIFT != -1)
		return false;
#endif
	return !copy_from_kernel_nofault(to, (void *)from, size);
}

#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX TASK_SIZE
#endif

/*
 * The mapping after @vma, or with NULL the first. Under the mmap lock, in any context. Before
 * Linux 6.1, find_vma() uses a cache of the task's, which an interrupt can find half cleared.
 */
static inline struct vm_area_struct *stk_vma_next(struct mm_struct *mm,
						  struct vm_area_struct *vma)
{
#ifdef HAVE_VM_NEXT
	return vma ? vma->vm_next : mm->mmap;
#else
	return find_vma(mm, vma ? vma->vm_end : 0);
#endif
}

/* In an interrupt. A real-time kernel may not even try the mmap lock there. */
#define STK_CAN_CHECK_MAPPINGS (!STK_IS_RT)
#define STK_HAS_MMAP_HOOK \
	(IS_ENABLED(CONFIG_KRETPROBES) && IS_ENABLED(CONFIG_PERF_EVENTS))
#ifdef stk_arch_first_argument
#define stk_mmap_hook_argument(regs) ((void *)stk_arch_first_argument(regs))
#else
#define stk_mmap_hook_argument(regs) NULL
#endif
#define STK_MMAP_HOOK_NEEDS "CONFIG_KPROBES and CONFIG_PERF_EVENTS"

#endif /* STK_COMPAT_MEMORY_H */
