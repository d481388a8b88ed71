# SPDX-License-Identifier: GPL-2.0
# "make rpm" fills in the version.

# RHEL 7 lacks the libraries of the full build.
%if 0%{?rhel} && 0%{?rhel} < 8
%bcond_without thin
%else
%bcond_with thin
%endif

%global variant %{?with_thin:THIN=1 SHARED=1}
%global places PREFIX=%{_prefix} DESTDIR=%{buildroot} UNITDIR=%{_prefix}/lib/systemd/system

Name:		stk
Version:	@VERSION@
Release:	1%{?dist}
Summary:	Stacks, call timing and profiles without BPF
License:	GPL-2.0-only
Source0:	stk-%{version}.tar.gz

BuildRequires:	gcc make pkgconfig libnl3-devel
%if %{without thin}
BuildRequires:	binutils-devel capstone-devel elfutils-devel libbpf-devel
BuildRequires:	libtraceevent-devel ncurses-devel xz-devel zlib-devel
%endif

%description
A kernel module and its tool.

%package -n stkctl
Summary:	Stacks, call timing and profiles of the kernel and of programs

%description -n stkctl
stkctl tells what every task is waiting on, who calls a function, what it calls
and how long each child takes, and where the time goes. It needs no BPF, no
debug info and no tracefs.

Capturing needs the module of stk-dkms. Showing a recording does not.

%package dkms
Summary:	Kernel module for stkctl (DKMS source)
BuildArch:	noarch
Requires:	dkms gcc make
Requires(post):	dkms
Requires(preun): dkms

%description dkms
stk.ko collects the stacks, call trees, samples and task dumps that stkctl
shows. It hooks nothing until a capture starts.

DKMS builds it for each kernel whose kernel-devel is installed.

%prep
%setup -q

%build
export CFLAGS='%{optflags}' LDFLAGS='%{?__global_ldflags}'
make %{?_smp_mflags} ctl %{variant} V=1

%install
export CFLAGS='%{optflags}' LDFLAGS='%{?__global_ldflags}'
make install %{variant} %{places}

# Without kernel-devel, the package still installs, and DKMS says what is missing.
%post dkms
dkms add -m stk -v %{version} --rpm_safe_upgrade || :
dkms install -m stk -v %{version} --force || :

%preun dkms
dkms remove -m stk -v %{version} --all --rpm_safe_upgrade || :

%files -n stkctl
%{_bindir}/stkctl
%{_includedir}/stk
%{_mandir}/man8/stkctl.8*
%{_datadir}/bash-completion/completions/stkctl
%{_datadir}/zsh/site-functions/_stkctl
%{_prefix}/lib/systemd/system/stk-watch.service
%doc %{_datadir}/doc/stkctl
%license LICENSE

%files dkms
%{_prefix}/src/stk-%{version}
%license LICENSE
