// SPDX-License-Identifier: GPL-2.0
/* Speaks as little of FUSE's protocol as it takes to run a program. */
#include <linux/fuse.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "fuse.h"
#include "system.h"
#include "text.h"

#define FILE_ID (FUSE_ROOT_ID + 1)
#define MAX_READ (128 << 10)
#define FOREVER 100000

union answer {
	struct fuse_init_out init;
	struct fuse_entry_out entry;
	struct fuse_attr_out attr;
	struct fuse_open_out open;
	char data[MAX_READ];
};

static struct fuse_attr attr_of(uint64_t id, int source)
{
	return (struct fuse_attr){
		.ino = id,
		.size = lseek(source, 0, SEEK_END),
		.mode = (id == FILE_ID ? S_IFREG : S_IFDIR) | 0755,
		.nlink = 1,
	};
}

/* Returns the size of the answer, or a negative errno. */
static int answer_to(struct fuse_server *server,
		     const struct fuse_in_header *in, int source,
		     union answer *out)
{
	const struct fuse_read_in *range = (const void *)(in + 1);

	switch (in->opcode) {
	case FUSE_INIT:
		out->init = (struct fuse_init_out){ .major = 7, .minor = 23 };
		return sizeof(out->init);
	case FUSE_LOOKUP:
		out->entry = (struct fuse_entry_out){
			.nodeid = FILE_ID,
			.entry_valid = FOREVER,
			.attr = attr_of(FILE_ID, source),
		};
		return sizeof(out->entry);
	case FUSE_GETATTR:
		out->attr = (struct fuse_attr_out){ .attr = attr_of(in->nodeid,
								    source) };
		return sizeof(out->attr);
	case FUSE_OPEN:
		server->opens++;
		out->open = (struct fuse_open_out){ .open_flags =
							    FOPEN_KEEP_CACHE };
		return sizeof(out->open);
	case FUSE_READ:
		return pread(source, out->data, range->size, range->offset);
	case FUSE_FLUSH:
		server->flushes++;
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

static void serve(struct fuse_server *server, int device, int source)
{
	static struct fuse_in_header in[1024];
	static union answer out;

	while (read(device, in, sizeof(in)) > 0) {
		struct fuse_out_header head = { .unique = in->unique };
		struct iovec parts[] = { { &head, sizeof(head) }, { &out, 0 } };
		int size;

		if (server->stalls) {
			server->unanswered++;
			continue;
		}
		size = answer_to(server, in, source, &out);
		if (size < 0)
			head.error = size;
		else
			parts[1].iov_len = size;
		head.len = sizeof(head) + parts[1].iov_len;
		/* This fails for the requests that take no answer. */
		if (writev(device, parts, COUNT_OF(parts)) < 0)
			continue;
	}
}

struct fuse_server *fuse_mount(const char *directory, const char *source,
			       const char *options)
{
	struct fuse_server *server;
	int device;
	pid_t pid;

	if (exists("/lib/modules/fuse.ko"))
		load_module("fuse");
	device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
	if (device < 0)
		return NULL;
	MUST(unshare(CLONE_NEWNS));
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	mkdir(directory, 0755);
	MUST(mount("test", directory, "fuse", 0,
		   format("fd=%d,rootmode=40000,max_read=%d,%s", device,
			  MAX_READ, options)));

	server = mmap(NULL, sizeof(*server), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid = MUST(fork());
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		serve(server, device, MUST(open(source, O_RDONLY)));
		_exit(0);
	}
	server->pid = pid;
	close(device);
	return server;
}
