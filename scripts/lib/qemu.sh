# SPDX-License-Identifier: GPL-2.0
# The virtual machine of each architecture.
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its users

# machine_ARCH sets the emulator, its arguments, the kernel's arguments, the
# clocksource to insist on, and the guest's names for the character devices
# "out" and "err". The device "log" is the console.
machine_amd64()
{
	qemu=${QEMU:-qemu-system-x86_64}
	# COM3 would share its interrupt with the console, and miss some.
	machine_args=(
		-machine pc
		-device 'isa-serial,chardev=log,index=0'
		-device 'isa-serial,chardev=out,index=1'
		-device 'isa-serial,chardev=err,index=2,irq=7'
	)
	# A busy host makes the watchdog give up on the TSC, and the timer check
	# on the IO-APIC. Reading the HPET costs more than what stk measures.
	machine_append='console=ttyS0 tsc=reliable no_timer_check'
	clocksource=tsc
	out_port=/dev/ttyS1
	err_port=/dev/ttyS2
}

machine_i386()
{
	machine_amd64
	qemu=${QEMU:-qemu-system-i386}
	# The kernel warns of two CPUs that claim to be old ones of AMD. Under a hypervisor,
	# it would leave out the microcode loader, which runs with paging off.
	machine_args+=(-cpu 'max,vendor=GenuineIntel,hypervisor=off')
}

# machine_virt: what both kinds of ARM share. The board has a single UART.
machine_virt()
{
	# Debian's kernels have these built in, and virtio's console as a module.
	machine_args+=(
		-serial chardev:log
		-device 'pci-serial,chardev=out'
		-device 'pci-serial,chardev=err'
	)
	machine_append='console=ttyAMA0'
	clocksource=arch_sys_counter
	out_port=/dev/ttyS0
	err_port=/dev/ttyS1
}

machine_arm64()
{
	qemu=${QEMU:-qemu-system-aarch64}
	# Return addresses get signed, but not by the slow architected cipher.
	# With SVE, QEMU 7.2 breaks one start of a JVM in about 30 on Linux 7.3.
	machine_args=(-machine virt -cpu 'max,pauth-impdef=on,sve=off,sme=off')
	machine_virt
}

# machine_vexpress: a board with enough UARTs of its own, which Linux 3.10 knows.
machine_vexpress()
{
	local dtb dtc=$kernel_build/scripts/dtc/dtc

	dtb=$(find "$kernel_build/arch/arm/boot/dts" -name vexpress-v2p-ca15-tc1.dtb -print -quit)
	[ -n "$dtb" ] ||
		die "a kernel without PCI_HOST_GENERIC boots on vexpress-a15; run 'make dtbs' in $kernel_build"
	# A kernel for one CPU warns of a second.
	if ! kernel_has SMP; then
		mkdir -p "$build/$kernel"
		"$dtc" -q -I dtb -O dts "$dtb" | sed '/cpu@1 {/,/};/d' |
			"$dtc" -q -O dtb -o "$build/$kernel/one-cpu.dtb"
		dtb=$build/$kernel/one-cpu.dtb
	fi
	machine_args=(
		-machine vexpress-a15 -dtb "$dtb"
		-audiodev 'none,id=none' -global pl041.audiodev=none
		-serial chardev:log -serial chardev:out -serial chardev:err
	)
	machine_append='console=ttyAMA0'
	clocksource=arch_sys_counter
	out_port=/dev/ttyAMA1
	err_port=/dev/ttyAMA2
}

machine_armhf()
{
	qemu=${QEMU:-qemu-system-arm}
	# With one thread for both CPUs, QEMU 7.2 never ends this kernel's boot.
	threads=multi
	if kernel_has ARCH_VEXPRESS && ! kernel_has PCI_HOST_GENERIC; then
		machine_vexpress
		return
	fi
	# A kernel without LPAE can't reach a PCI bus above 4 GiB.
	machine_args=(-machine 'virt,highmem=off' -cpu cortex-a15)
	machine_virt
}

machine_riscv64()
{
	qemu=${QEMU:-qemu-system-riscv64}
	machine_args=(-machine virt)
	machine_virt
	machine_append='console=ttyS0'
	clocksource=riscv_clocksource
	out_port=/dev/ttyS1
	err_port=/dev/ttyS2
}

machine_mips()
{
	qemu=${QEMU:-qemu-system-$kernel_arch}
	machine_args=(
		-machine malta -cpu 24Kf
		-serial chardev:log -serial chardev:out -serial chardev:err
	)
	machine_append='console=ttyS0'
	clocksource=MIPS
	out_port=/dev/ttyS1
	err_port=/dev/ttyS2
}

machine_mipsel()
{
	machine_mips
}

qemu_is_old()
{
	[ "$("$qemu" --version | sed -n 's/.*version \([0-9]*\)\..*/\1/p')" -lt 10 ]
}

# machine_go_parallel: an emulator that can give each CPU a thread.
machine_go_parallel()
{
	if qemu_is_old; then
		[ -z "${QEMU:-}" ] ||
			die "$QEMU can't run CPUs at once; unset QEMU, or name version 10 or later"
		qemu=$("$top/scripts/get-qemu" "$qemu")
	fi
	# A CPU that waits for the host while it patches every function is not locked up.
	[ "$cpus" -lt "$(nproc)" ] ||
		machine_append+=' watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120'
}

# machine_select: that for the selected kernel, with an accelerator.
machine_select()
{
	local accel=${ACCEL:-tcg} threads=single

	"machine_$kernel_arch"

	# Only the host's own architecture has a choice.
	[[ $accel != kvm || $kernel_arch == "$host_arch" ]] || accel=tcg
	case $accel in
	kvm) machine_args+=(-accel kvm -cpu host) ;;
	tcg)
		[ -z "$parallel" ] || machine_go_parallel
		# With a thread for each CPU, QEMU 7.2 hangs when the guest
		# patches its text.
		qemu_is_old || threads=multi
		# QEMU refuses -icount with threads, and one CPU has no use for them.
		[ "$cpus" != 1 ] || threads=single
		machine_args+=(-accel "tcg,thread=$threads")
		;;
	*) die "ACCEL is kvm or tcg, not '$ACCEL'" ;;
	esac
}
