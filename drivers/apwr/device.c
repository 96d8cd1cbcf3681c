// SPDX-License-Identifier: GPL-2.0-only
/* /dev/apwr. Memory and probes exist only while it is open. */
#include "apwr.h"

#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

struct apwr_session apwr __read_mostly;

static DEFINE_MUTEX(session_lock);
static bool opened, started;

static DECLARE_WAIT_QUEUE_HEAD(reader_queue);
static struct irq_work doorbell;
static bool reader_called;

static void wake_reader(struct irq_work *work)
{
	WRITE_ONCE(reader_called, true);
	wake_up_interruptible(&reader_queue);
}

void apwr_call_reader(void)
{
	irq_work_queue(&doorbell);
}

static void lay_out(struct apwr_info *info)
{
	u32 cpus = nr_cpu_ids;

	info->abi = APWR_ABI;
	info->cpus = cpus;
	info->ring_cells = ring_cells_for(num_present_cpus());
	info->rings_offset = PAGE_SIZE;
	info->readings_offset = info->rings_offset + cpus * sizeof(*apwr.rings);
	info->cells_offset = info->readings_offset + cpus * sizeof(*apwr.readings);
	info->map_bytes =
		PAGE_ALIGN(info->cells_offset + cpus * info->ring_cells * sizeof(*apwr.cells));
}

static void free_session(void)
{
	apwr_tasks_close();
	vfree(apwr.wake_slots);
	vfree(apwr.status);
	memset(&apwr, 0, sizeof(apwr));
}

static int allocate_session(void)
{
	void *map;

	lay_out(&apwr.info);
	apwr.info.registers = apwr_registers_present();
	apwr.info.tsc_khz = compat_tsc_khz();
	apwr.status = map = vmalloc_user(apwr.info.map_bytes);
	apwr.wake_slots = vzalloc(PP_WAKE_SLOTS * sizeof(*apwr.wake_slots));
	if (!map || !apwr.wake_slots || apwr_tasks_open()) {
		free_session();
		return -ENOMEM;
	}
	apwr.rings = map + apwr.info.rings_offset;
	apwr.readings = map + apwr.info.readings_offset;
	apwr.cells = map + apwr.info.cells_offset;
	reader_called = false;
	return 0;
}

static int apwr_open(struct inode *inode, struct file *file)
{
	int error = -EBUSY;

	if (!compat_may_profile())
		return -EPERM;
	mutex_lock(&session_lock);
	if (!opened) {
		error = allocate_session();
		opened = !error;
	}
	mutex_unlock(&session_lock);
	return error ?: nonseekable_open(inode, file);
}

/* A mapping holds the file, so none is left by now. */
static int apwr_release(struct inode *inode, struct file *file)
{
	mutex_lock(&session_lock);
	if (started)
		apwr_probes_detach();
	irq_work_sync(&doorbell);
	free_session();
	opened = started = false;
	mutex_unlock(&session_lock);
	return 0;
}

static int start(const void __user *argument)
{
	struct apwr_start request;
	int error = -EBUSY;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (request.abi != APWR_ABI)
		return -EPROTO;
	if ((request.registers & ~apwr.info.registers) ||
	    memchr_inv(request.reserved, 0, sizeof(request.reserved)))
		return -EINVAL;
	mutex_lock(&session_lock);
	if (!started) {
		apwr.registers = request.registers;
		error = apwr_probes_attach();
		started = !error;
	}
	mutex_unlock(&session_lock);
	return error;
}

static void publish_registers(void *unused)
{
	apwr_registers_publish(ktime_get_mono_fast_ns());
}

static int name_symbol(struct apwr_symbol __user *argument)
{
	struct apwr_symbol symbol = { 0 };

	if (copy_from_user(&symbol.address, &argument->address, sizeof(symbol.address)))
		return -EFAULT;
	snprintf(symbol.name, sizeof(symbol.name), "%ps", (void *)(unsigned long)symbol.address);
	/* What has no name is printed as a number. */
	if (!strncmp(symbol.name, "0x", 2))
		return -ENOENT;
	return copy_to_user(argument, &symbol, sizeof(symbol)) ? -EFAULT : 0;
}

static long apwr_ioctl(struct file *file, unsigned int command, unsigned long number)
{
	void __user *argument = (void __user *)number;

	switch (command) {
	case APWR_GET_INFO:
		return copy_to_user(argument, &apwr.info, sizeof(apwr.info)) ? -EFAULT : 0;
	case APWR_START:
		return start(argument);
	case APWR_READ_REGISTERS:
		on_each_cpu(publish_registers, NULL, true);
		return 0;
	case APWR_NAME_SYMBOL:
		return name_symbol(argument);
	}
	return -ENOTTY;
}

#ifdef CONFIG_COMPAT
static long apwr_compat_ioctl(struct file *file, unsigned int command, unsigned long number)
{
	return apwr_ioctl(file, command, (unsigned long)compat_ptr(number));
}
#endif

static int apwr_mmap(struct file *file, struct vm_area_struct *area)
{
	if (area->vm_pgoff || area->vm_end - area->vm_start != apwr.info.map_bytes ||
	    (area->vm_flags & (VM_SHARED | VM_EXEC)) != VM_SHARED)
		return -EINVAL;
	return remap_vmalloc_range(area, apwr.status, 0);
}

static ssize_t apwr_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	ssize_t length;

	WRITE_ONCE(reader_called, false);
	mutex_lock(&session_lock);
	length = apwr_tasks_read(buffer, size);
	mutex_unlock(&session_lock);
	return length;
}

static __poll_t apwr_poll(struct file *file, struct poll_table_struct *table)
{
	poll_wait(file, &reader_queue, table);
	return READ_ONCE(reader_called) ? EPOLLIN | EPOLLRDNORM : 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = apwr_open,
	.release = apwr_release,
	.unlocked_ioctl = apwr_ioctl,
#ifdef CONFIG_COMPAT
	.compat_ioctl = apwr_compat_ioctl,
#endif
	.mmap = apwr_mmap,
	.read = apwr_read,
	.poll = apwr_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "apwr",
	.fops = &operations,
	.mode = 0600,
};

static int __init apwr_init(void)
{
	init_irq_work(&doorbell, wake_reader);
	return misc_register(&device);
}
module_init(apwr_init);

static void __exit apwr_exit(void)
{
	misc_deregister(&device);
}
module_exit(apwr_exit);

MODULE_DESCRIPTION("Sleeps, their causes and their achieved states, for powerprof");
MODULE_LICENSE("GPL v2");
MODULE_VERSION("1.0");
