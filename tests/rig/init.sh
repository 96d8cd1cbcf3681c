#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The guest's process 1: sets up /root, then runs the host's commands in it. If this script
# fails the kernel panics, and the host reports the console.
set -eu

board_args='' share='' disk_init=''
# shellcheck source=/dev/null
. /settings

load_modules() {
	for module in /modules/*.ko; do
		case $module in
		*-simboard.ko) insmod "$module" "$board_args" ;;
		*) insmod "$module" ;;
		esac
	done
}

mount_9p() {
	mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"
}

mount_kernel_file_systems() {
	mount -t proc proc /root/proc
	mount -t sysfs sysfs /root/sys
	mount -t tracefs tracefs /root/sys/kernel/tracing
	mount -t debugfs debugfs /root/sys/kernel/debug
	mount -t cgroup2 cgroup2 /root/sys/fs/cgroup
	mount -t devtmpfs devtmpfs /root/dev
	mkdir /dev/pts /dev/shm
	mount -t devpts devpts /root/dev/pts
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
}

mount_host_root() {
	mount_9p root /root ro,cache=loose
	mount_kernel_file_systems
	mount -t tmpfs -o mode=755 tmpfs /root/run
	mkdir -p "/root$share"
	mount_9p share "/root$share" cache=none
}

mount_ram_root() {
	mount --bind /ram_root /root
	mkdir -p /root/proc /root/sys /root/dev /root/run /root/tmp /root/busybox
	mount_kernel_file_systems
	cp /bin/busybox /root/busybox
	chroot /root /busybox/busybox --install -s /busybox
}

# A second after boot the kernel refines the TSC's rate, which would shift the cycle counters.
await_final_clock() {
	while grep -q tsc-early /sys/devices/system/clocksource/clocksource0/current_clocksource; do
		sleep 0.1
	done
}

run_command() {
	if [ "$disk_init" ]; then
		# Nothing there need be writable.
		chroot /root /bin/sh -c "$(head -c "$1")" </dev/null
	else
		head -c "$1" >/root/run/command
		chroot /root /bin/sh /run/command </dev/null
	fi
}

# Request: "LENGTH\n" and a script. Reply: "STATUS STDOUT_LENGTH STDERR_LENGTH\n" and both
# streams. Output waits in files, so that the port raises no interrupt while a command runs.
serve_commands() {
	exec <>/dev/ttyS1 >&0
	stty raw -echo 115200
	echo ready
	while read -r length; do
		status=0
		run_command "$length" >/stdout 2>/stderr || status=$?
		# shellcheck disable=SC2046
		set -- $(stat -c %s /stdout /stderr)
		echo "$status $1 $2"
		head -c "$1" /stdout
		head -c "$2" /stderr
		# A background job keeps the old files, and cannot write into the next reply.
		rm /stdout /stderr
	done
}

# As a kernel without an initramfs leaves it: read-only, with only /dev mounted.
boot_disk() {
	# A distribution loads these later, from the disk.
	rmmod intel_rapl_msr msr
	mount -t ext4 -o ro /dev/vda /root
	mount -t devtmpfs devtmpfs /root/dev
	await_final_clock
	export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
	serve_commands &
	exec chroot /root "$disk_init"
}

/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /root
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
load_modules
if [ "$disk_init" ]; then
	boot_disk
elif [ -d /ram_root ]; then
	mount_ram_root
else
	mount_host_root
fi
chmod 1777 /dev/shm
mkdir -m 1777 /root/run/tmp
hostname board
ip link set lo up
await_final_clock

export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/busybox
export HOME=/run/tmp TMPDIR=/run/tmp LANG=C.UTF-8
serve_commands
