// SPDX-License-Identifier: GPL-2.0
/* What "make install" puts in place and takes away, with the manual and the completions. */
#include <stk/version.h>

#include "kselftest_harness.h"

#include "lib/run.h"

/* With the stkctl at hand, and no kernel. */
#define MAKE                                                                                   \
	"env -u MAKEFLAGS make -s -C \"$top\" -o \"$STKCTL\" stkctl=\"$STKCTL\" KDIR=/absent " \
	"DESTDIR=\"$PWD/a root\" PREFIX=/opt/x "
#define PREFIX "'a root'/opt/x/"
#define SOURCE PREFIX "src/stk-" STK_VERSION

TEST(everything_comes_and_goes)
{
	static const char *const files[] = {
		"bin/stkctl",
		"include/stk/netlink.h",
		"share/man/man8/stkctl.8",
		"share/bash-completion/completions/stkctl",
		"share/zsh/site-functions/_stkctl",
		"lib/systemd/system/stk-watch.service",
		"share/doc/stkctl/docs/commands.md",
	};

	ASSERT_EQ(0, run(MAKE "install")->status);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_STREQ("", run("ls " PREFIX "%s", files[i])->err);
	EXPECT_STREQ(
		"",
		run("find 'a root' ! -type d ! -path 'a root/opt/x/*'")->out);
	EXPECT_HAS("\nExecStart=/opt/x/bin/stkctl watch ",
		   run("cat " PREFIX "lib/systemd/system/*")->out);
	EXPECT_HAS("\nPACKAGE_VERSION=\"" STK_VERSION "\"\n",
		   run("cat " SOURCE "/dkms.conf")->out);
	EXPECT_STREQ(
		"",
		run("diff -r -x '*.o' -x '*.ko' -x '*.mod*' -x '.*' -x generated -x Module.symvers -x modules.order "
		    "\"$top/kmod\" " SOURCE
		    "/kmod 2>&1; diff -r \"$top/include\" " SOURCE
		    "/include 2>&1")
			->out);
	EXPECT_STREQ("", run("for h in " PREFIX "include/stk/*; do cc -I" PREFIX
			     "include -Wall -fsyntax-only -x c \"$h\"; done")
				 ->err);

	ASSERT_EQ(0, run(MAKE "uninstall")->status);
	EXPECT_STREQ("", run("find 'a root' ! -type d -o -name '*stk*'")->out);
}

TEST(the_manual_has_todays_options)
{
	EXPECT_STREQ(
		"",
		run("\"$top/scripts/manual\" \"$STKCTL\" 2>&1 | diff \"$top/packaging/stkctl.8\" -")
			->out);
	EXPECT_STREQ("",
		     run("groff -man -ww -z \"$top/packaging/stkctl.8\"")->err);
}

static const char *in_bash(const char *line)
{
	return run("bash -c '. \"$1/packaging/completion.bash\"; COMP_WORDS=(\"$2\" %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
		   "_stkctl \"$2\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[*]}\"' - \"$top\" \"$STKCTL\"",
		   line)
		->out;
}

TEST(bash_completes)
{
	EXPECT_STREQ("stackcount stat stalls\n", in_bash("st"));
	EXPECT_STREQ("--slower-than\n", in_bash("funcgraph --sl"));
	EXPECT_STREQ("on-cpu off-cpu\n", in_bash("profile --mode o"));
	EXPECT_STREQ("pprof perfetto\n", in_bash("report --format p"));
	EXPECT_STREQ("latency\n", in_bash("sched l"));
	EXPECT_STREQ("\n", in_bash("tasks --pid --"));
}

/* Presses Tab on a terminal, and returns what the line then is. */
static const char *in_zsh(const char *line)
{
	return run("cp \"$top/packaging/completion.zsh\" _stkctl; PATH=${STKCTL%%/*}:$PATH zsh -fc '"
		   "zmodload zsh/zpty; zpty z zsh -fi; "
		   "zpty -w z \"fpath+=($PWD); autoload compinit; compinit -u -D; keep() { print -rn \\$BUFFER >line; exit }; zle -N keep; bindkey -e; bindkey ^T keep; print rea\\${:-dy}\"; "
		   "zpty -r z text \"*ready*\"; zpty -wn z \"stkctl %s\t\024\"; zpty -r z >/dev/null'; cat line",
		   line)
		->out;
}

TEST(zsh_completes)
{
	EXPECT_STREQ("stkctl funcgraph ", in_zsh("fu"));
	EXPECT_STREQ("stkctl funcgraph --slower-than ",
		     in_zsh("funcgraph --sl"));
	EXPECT_STREQ("stkctl profile --mode wall ", in_zsh("profile --mode w"));
	EXPECT_STREQ("stkctl sched latency ", in_zsh("sched l"));
}

TEST_HARNESS_MAIN
