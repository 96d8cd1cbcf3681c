// SPDX-License-Identifier: GPL-2.0-only
/* A 32-bit Arm program without a C library: it spins, and ends. */
void spin(void);
void _start(void);

__attribute__((noinline)) void spin(void)
{
	for (volatile int i = 0; i < 40000000; i++)
		continue;
}

void _start(void)
{
	spin();
	__asm__ volatile("movs r0, #0; movs r7, #1; svc #0");
}
