// SPDX-License-Identifier: GPL-2.0-only
/* A cpuidle driver whose three states halt the virtual CPU. */
#include <asm/apic.h>
#include <asm/desc.h>
#include <linux/cpuidle.h>
#include <linux/module.h>

#include "board.h"

/* The APIC's bitmaps hold 32 vectors to a register, and the registers are 16 bytes apart. */
#define APIC_BITMAP_OFFSET(vector) ((vector) / 32 * 16)

static unsigned int mwait_states = BIT(STATE_C6);
module_param(mwait_states, uint, 0644);

void simboard_wake_stub(void);

static gate_desc wake_gates[IDT_ENTRIES] __aligned(16);
static struct desc_ptr wake_idt, kernel_idt;

static void build_wake_idt(void)
{
	unsigned int vector;

	store_idt(&kernel_idt);
	memcpy(wake_gates, (void *)kernel_idt.address, sizeof(wake_gates));
	for (vector = FIRST_EXTERNAL_VECTOR; vector < IDT_ENTRIES; vector++)
		pack_gate(&wake_gates[vector], GATE_INTERRUPT, (unsigned long)simboard_wake_stub, 0,
			  0, __KERNEL_CS);
	wake_idt.address = (unsigned long)wake_gates;
	wake_idt.size = sizeof(wake_gates) - 1;
}

/* Returns 0 if there is none, as after an NMI or a spurious interrupt. */
static int vector_in_service(void)
{
	int first;

	for (first = NR_VECTORS - 32; first >= FIRST_EXTERNAL_VECTOR; first -= 32) {
		u32 bits = apic->read(APIC_ISR + APIC_BITMAP_OFFSET(first));

		if (bits)
			return first + __fls(bits);
	}
	return 0;
}

static void make_pending_again(int vector)
{
	bool level_triggered = apic->read(APIC_TMR + APIC_BITMAP_OFFSET(vector)) & BIT(vector % 32);

	apic->write(APIC_EOI, APIC_EOI_ACK);
	/* A line that is still raised comes back by itself. */
	if (!level_triggered)
		apic->send_IPI_self(vector);
}

/*
 * MWAIT wakes with the interrupt still pending, but QEMU has no usable MWAIT, and HLT wakes only
 * by taking the interrupt. So take it in a stub that the kernel never sees, and raise it again.
 */
static void halt_like_mwait(void)
{
	int vector;

	native_load_idt(&wake_idt);
	asm volatile("sti; hlt; cli" ::: "memory");
	native_load_idt(&kernel_idt);
	vector = vector_in_service();
	if (vector)
		make_pending_again(vector);
}

static int enter_idle(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
	board_set_state(device->cpu, index);
	if (mwait_states & BIT(index)) {
		halt_like_mwait();
	} else {
		raw_safe_halt();
		raw_local_irq_disable();
	}
	board_set_state(device->cpu, STATE_BUSY);
	return index;
}

/* Timekeeping is frozen here, so no handler may run. */
static int enter_s2idle(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
	halt_like_mwait();
	return index;
}

#define HALTING_STATE(label, latency_us, residency_us)                                 \
	{                                                                              \
		.name = label, .desc = "simulated " label, .exit_latency = latency_us, \
		.target_residency = residency_us, .enter = enter_idle,                 \
		.enter_s2idle = enter_s2idle,                                          \
	}

static struct cpuidle_driver idle_driver = {
	.name = "simboard",
	.owner = THIS_MODULE,
	.state_count = IDLE_STATES,
	.states = {
		[STATE_C1] = HALTING_STATE("C1", 2, 2),
		[STATE_C3] = HALTING_STATE("C3", 70, 500),
		[STATE_C6] = HALTING_STATE("C6", 200, 3000),
	},
};

int idle_init(void)
{
	build_wake_idt();
	return cpuidle_register(&idle_driver, NULL);
}
