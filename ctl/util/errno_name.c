// SPDX-License-Identifier: GPL-2.0
/*
 * Names error codes, also those that never leave the kernel.
 *
 * The numbers are those of the traced machine, whatever machine shows the recording.
 */
#include <string.h>

#include "util/util.h"
#include "util/errno_name.h"

#define FIRST_INTERNAL 512
#define FIRST_OF_MIPS 35
#define MIPS_EDQUOT 1133

/* clang-format off */
static const char *const names[] = {
	NULL, "EPERM", "ENOENT", "ESRCH", "EINTR", "EIO", "ENXIO", "E2BIG",
	"ENOEXEC", "EBADF", "ECHILD", "EAGAIN", "ENOMEM", "EACCES", "EFAULT",
	"ENOTBLK", "EBUSY", "EEXIST", "EXDEV", "ENODEV", "ENOTDIR", "EISDIR",
	"EINVAL", "ENFILE", "EMFILE", "ENOTTY", "ETXTBSY", "EFBIG", "ENOSPC",
	"ESPIPE", "EROFS", "EMLINK", "EPIPE", "EDOM", "ERANGE", "EDEADLK",
	"ENAMETOOLONG", "ENOLCK", "ENOSYS", "ENOTEMPTY", "ELOOP", NULL,
	"ENOMSG", "EIDRM", "ECHRNG", "EL2NSYNC", "EL3HLT", "EL3RST", "ELNRNG",
	"EUNATCH", "ENOCSI", "EL2HLT", "EBADE", "EBADR", "EXFULL", "ENOANO",
	"EBADRQC", "EBADSLT", NULL, "EBFONT", "ENOSTR", "ENODATA", "ETIME",
	"ENOSR", "ENONET", "ENOPKG", "EREMOTE", "ENOLINK", "EADV", "ESRMNT",
	"ECOMM", "EPROTO", "EMULTIHOP", "EDOTDOT", "EBADMSG", "EOVERFLOW",
	"ENOTUNIQ", "EBADFD", "EREMCHG", "ELIBACC", "ELIBBAD", "ELIBSCN",
	"ELIBMAX", "ELIBEXEC", "EILSEQ", "ERESTART", "ESTRPIPE", "EUSERS",
	"ENOTSOCK", "EDESTADDRREQ", "EMSGSIZE", "EPROTOTYPE", "ENOPROTOOPT",
	"EPROTONOSUPPORT", "ESOCKTNOSUPPORT", "EOPNOTSUPP", "EPFNOSUPPORT",
	"EAFNOSUPPORT", "EADDRINUSE", "EADDRNOTAVAIL", "ENETDOWN",
	"ENETUNREACH", "ENETRESET", "ECONNABORTED", "ECONNRESET", "ENOBUFS",
	"EISCONN", "ENOTCONN", "ESHUTDOWN", "ETOOMANYREFS", "ETIMEDOUT",
	"ECONNREFUSED", "EHOSTDOWN", "EHOSTUNREACH", "EALREADY", "EINPROGRESS",
	"ESTALE", "EUCLEAN", "ENOTNAM", "ENAVAIL", "EISNAM", "EREMOTEIO",
	"EDQUOT", "ENOMEDIUM", "EMEDIUMTYPE", "ECANCELED", "ENOKEY",
	"EKEYEXPIRED", "EKEYREVOKED", "EKEYREJECTED", "EOWNERDEAD",
	"ENOTRECOVERABLE", "ERFKILL", "EHWPOISON",
};

static const char *const internal_names[] = {
	"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
	"ERESTART_RESTARTBLOCK", "EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL,
	"EBADHANDLE", "ENOTSYNC", "EBADCOOKIE", "ENOTSUPP", "ETOOSMALL",
	"ESERVERFAULT", "EBADTYPE", "EJUKEBOX", "EIOCBQUEUED",
	"ERECALLCONFLICT", "ENOGRACE",
};

/* MIPS has numbers of its own from FIRST_OF_MIPS on. These are their places in @names. */
static const u8 from_mips[] = {
	42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 35, 37, 0, 0, 0,
	52, 53, 54, 55, 56, 57, 0, 0, 0, 59, 60, 61, 62, 63, 64,
	65, 66, 67, 68, 69, 70, 71, 0, 73, 72, 0, 0, 74, 36, 75,
	76, 77, 78, 79, 80, 81, 82, 83, 84, 38, 40, 85, 86, 39, 87,
	88, 89, 90, 91, 92, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
	0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 93, 94, 95, 96, 97,
	98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 117, 0, 118, 119, 120,
	121, 0, 0, 108, 109, 110, 111, 112, 113, 114, 115, 116, 0, 0, 0,
	0, 0, 0, 125, 123, 124, 126, 127, 128, 129, 130, 131, 132, 133,
};

/* clang-format on */

const char *errno_name(unsigned int code)
{
	if (code < ARRAY_SIZE(names))
		return names[code];
	if (code - FIRST_INTERNAL < ARRAY_SIZE(internal_names))
		return internal_names[code - FIRST_INTERNAL];
	return NULL;
}

const char *errno_name_of_mips(unsigned int code)
{
	if (code - FIRST_OF_MIPS < ARRAY_SIZE(from_mips))
		return names[from_mips[code - FIRST_OF_MIPS]];
	return code == MIPS_EDQUOT ? "EDQUOT" : errno_name(code);
}

#ifdef __mips__
#define own_errno_name errno_name_of_mips
#else
#define own_errno_name errno_name
#endif

unsigned int errno_of_name(const char *name)
{
	unsigned int code = MIPS_EDQUOT;

	if (!strcmp(name, "EWOULDBLOCK"))
		name = "EAGAIN";
	while (code && strcmp(own_errno_name(code) ?: "", name))
		code--;
	return code;
}
