// SPDX-License-Identifier: GPL-2.0
/* Finds the file that a short name such as "c" or "nginx" stands for. */
#include <dirent.h>
#include <elf.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "user/probe.h"
#include "util/error.h"
#include "util/file.h"

#define USUAL_DIRECTORIES \
	"/lib/*-linux-*:/usr/lib/*-linux-*:/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib"

/* "c" is libc.so.6, and was libc-2.31.so. */
static bool is_called(const char *path, const char *name)
{
	const char *base = basename(path), *rest;
	size_t length = strlen(name);

	if (strncmp(base, name, length) && !strncmp(base, "lib", 3))
		base += 3;
	if (strncmp(base, name, length))
		return false;
	rest = base + length;
	return !*rest || !strcmp(rest, " (deleted)") ||
	       !strncmp(rest, ".so", 3) ||
	       (*rest == '-' && rest[1] >= '0' && rest[1] <= '9');
}

void library_walk(u32 pid,
		  bool (*visit)(const char *path, const char *link, void *data),
		  void *data)
{
	char path[PATH_MAX], link[PATH_MAX];
	struct dirent *entry;
	bool done = false;
	DIR *links;

	snprintf(path, sizeof(path), "/proc/%u/map_files", pid);
	links = opendir(path);
	/* cppcheck-suppress readdirCalled ; the stream is not shared */
	while (links && !done && (entry = readdir(links))) {
		ssize_t size = readlinkat(dirfd(links), entry->d_name, path,
					  sizeof(path) - 1);

		if (size < 0)
			continue;
		path[size] = '\0';
		snprintf(link, sizeof(link), "/proc/%u/map_files/%s", pid,
			 entry->d_name);
		done = visit(path, link, data);
	}
	if (links)
		closedir(links);
}

struct wanted {
	const char *name;
	int fd;
};

static bool open_if_wanted(const char *path, const char *link, void *data)
{
	struct wanted *wanted = data;

	if (*wanted->name == '/' ? !strcmp(path, wanted->name) :
				   is_called(path, wanted->name))
		wanted->fd = file_open_regular("%s", link);
	return wanted->fd >= 0;
}

static int open_mapped(const char *name, u32 pid)
{
	struct wanted wanted = { name, -1 };

	library_walk(pid, open_if_wanted, &wanted);
	return wanted.fd;
}

bool library_is_native(int fd)
{
	static Elf32_Ehdr own;
	Elf32_Ehdr header;

	if (!own.e_machine) {
		int self = file_open_regular("/proc/self/exe");

		file_read_at(self, 0, &own, sizeof(own));
		close(self);
	}
	return file_read_at(fd, 0, &header, sizeof(header)) &&
	       !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
	       header.e_machine == own.e_machine &&
	       header.e_ident[EI_CLASS] == own.e_ident[EI_CLASS];
}

static int open_in(const char *root, const char *directories, const char *name,
		   bool is_library)
{
	char *copy = xstrdup(directories ?: ""), *rest = copy, *directory;
	char pattern[PATH_MAX];
	int fd = -1;

	while (fd < 0 && (directory = strsep(&rest, ":"))) {
		glob_t found;
		size_t i;

		snprintf(pattern, sizeof(pattern),
			 is_library ? "%s%s/*%s*" : "%s%s/%s", root, directory,
			 name);
		if (!*directory || glob(pattern, 0, NULL, &found))
			continue;
		/* Backwards, for the highest version. */
		for (i = found.gl_pathc; fd < 0 && i--;) {
			if (is_called(found.gl_pathv[i], name))
				fd = file_open_regular("%s", found.gl_pathv[i]);
			if (fd >= 0 && !library_is_native(fd)) {
				close(fd);
				fd = -1;
			}
		}
		globfree(&found);
	}
	free(copy);
	return fd;
}

int library_open_program(const char *name)
{
	return strchr(name, '/') ? file_open_regular("%s", name) :
				   open_in("", getenv("PATH"), name, false);
}

int library_open(const char *name, u32 pid, int *fd)
{
	char root[sizeof("/proc/4294967295/root")] = "";

	if (pid)
		snprintf(root, sizeof(root), "/proc/%u/root", pid);
	*fd = pid ? open_mapped(name, pid) : -1;

	if (strchr(name, '/')) {
		if (*fd < 0 && *name == '/')
			*fd = file_open_regular("%s%s", root, name);
		if (*fd < 0)
			*fd = file_open_regular("%s", name);
		return *fd < 0 ?
			       fail("cannot open %s: %m; give the path of a program or a library",
				    name) :
			       0;
	}
	if (*fd < 0)
		*fd = open_in(root, getenv("LD_LIBRARY_PATH"), name, true);
	if (*fd < 0)
		*fd = open_in(root, USUAL_DIRECTORIES, name, true);
	if (*fd < 0)
		*fd = open_in(root, getenv("PATH"), name, false);
	return *fd < 0 ?
		       fail("there is no library or program called '%s'; give its path",
			    name) :
		       0;
}
