/* SPDX-License-Identifier: GPL-2.0 */
/* Macros that cppcheck must know, since it reads no system headers. */

#define __user
#define __percpu
#define __rcu
#define __init
#define __exit
#define __stringify(text) #text

/* In place of that header, since it can't follow a return of a statement expression. */
#define STK_CORE_ATTR_H
#define stk_refuse(extack, err, ...) refuse(extack, err)
#define stk_refuse_attr(extack, err, ...) refuse(extack, err)

/* All that matters of an iterator is that it loops and sets its cursor. */
#define ITERATE(cursor) while (next_item(&(cursor)))

#define for_each_cpu(cpu, ...) ITERATE(cpu)
#define for_each_online_cpu(cpu) ITERATE(cpu)
#define for_each_possible_cpu(cpu) ITERATE(cpu)
#define for_each_present_cpu(cpu) ITERATE(cpu)
#define for_each_process(task) ITERATE(task)
#define for_each_set_bit(bit, ...) ITERATE(bit)
#define hash_for_each(table, bucket, item, ...) ITERATE(item)
#define hash_for_each_possible(table, item, ...) ITERATE(item)
#define hash_for_each_safe(table, bucket, next, item, ...) ITERATE(item)
#define idr_for_each_entry(idr, item, id) ITERATE(id) ITERATE(item)
#define list_for_each_entry(item, ...) ITERATE(item)
#define list_for_each_entry_rcu(item, ...) ITERATE(item)
#define list_for_each_entry_reverse(item, ...) ITERATE(item)
#define list_for_each_entry_safe(item, ...) ITERATE(item)
#define nla_for_each_attr(attr, ...) ITERATE(attr)
#define nla_for_each_nested(attr, ...) ITERATE(attr)
#define nlmsg_for_each_attr(attr, ...) ITERATE(attr)
