// SPDX-License-Identifier: GPL-2.0-only
/*
 * Knows a stack again without copying it. The reader unwinds each new stack once, and notes which
 * words of it decided the outcome. Here only those are read, and only a change is passed on.
 */
#include "sdk/kernel_types.h"
#include "stack_cache_layout.h"

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <powerprof/record.h>

char licence[] SEC("license") = "GPL";

#define THREAD_SLOTS 4096
#define TID_SHIFT 42
#define TIMEOUT_MASK ((1ULL << TID_SHIFT) - 1)
#define TASK_ASLEEP 3
/* Threads' stacks begin at multiples of this. */
#define STACK_ALIGNMENT 4096

/* The reader sets these before loading. */
const volatile bool follows_all = true;
const volatile __u64 sleep_callback = 1;
const volatile __u64 lasting_callbacks[3] = { 1, 1, 1 };

/* The reader counts these up to have the known stacks forgotten, or all news told again. */
__u64 generation, telling;

/* Each word names its thread, so threads that share a slot only make each other repeat. */
struct thread_slot {
	__u64 coming_timeout; /* the thread's number, and microseconds */
	__u64 told[PP_STACK_USES];
};

SHARED_ARRAY(slots, struct thread_slot[THREAD_SLOTS]);
SHARED_ARRAY(followed, __u32[FOLLOWED_WORDS]);
SHARED_ARRAY(known, struct known_stack);

#define OUTPUTS(name)                                        \
	struct {                                             \
		__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); \
		__uint(max_entries, 1);                      \
		__uint(key_size, sizeof(__u32));             \
		__uint(value_size, sizeof(__u32));           \
	} name SEC(".maps")

OUTPUTS(with_stack);
OUTPUTS(without_stack);

struct user_registers {
	__u64 pc, sp, fp, lr;
	bool in_system_call;
};

static __always_inline struct user_registers registers_of(struct task_struct *task)
{
	struct pt_regs___x86 *x86 = (void *)bpf_task_pt_regs(task); /* NOLINT(performance-*) */
	struct pt_regs___arm64 *arm = (void *)x86;

	if (bpf_core_field_exists(x86->orig_ax))
		return (struct user_registers){ x86->ip, x86->sp, x86->bp, 0, x86->orig_ax >= 0 };
	return (struct user_registers){ arm->pc, arm->sp, arm->regs[29], arm->regs[30],
					arm->syscallno >= 0 };
}

static __always_inline __u32 *followed_word(__u32 pid)
{
	__u32 first = 0, *words = bpf_map_lookup_elem(&followed, &first);

	return words ? words + pid / 32 % FOLLOWED_WORDS : NULL;
}

static __always_inline bool is_followed(__u32 pid)
{
	const __u32 *word;

	if (follows_all)
		return pid;
	word = followed_word(pid);
	return word && (*word >> pid % 32 & 1);
}

static __always_inline struct thread_slot *slot_of(__u32 tid)
{
	__u32 first = 0;
	struct thread_slot *all = bpf_map_lookup_elem(&slots, &first);

	return all ? all + tid % THREAD_SLOTS : NULL;
}

/* The entry's stack if the thread has it now, or 0. Global, so that it is verified only once. */
__noinline __u32 stack_if_same(__u32 index, __u64 key, __u64 sp, __u64 fp, __u64 lr)
{
	const struct known_stack *entry = bpf_map_lookup_elem(&known, &index);
	__u64 digest, word;
	__u32 stack;

	if (!entry || entry->key != key)
		return 0;
	stack = *(volatile __u32 *)&entry->stack;
	digest = hash_mix(key, stack);
	for (__u32 i = 0; i < MAX_INPUTS && i < entry->count; i++) {
		__u16 input = entry->inputs[i];

		if (input > INPUT_NONE)
			word = input == INPUT_FRAME_POINTER ? fp : lr;
		else if (bpf_probe_read_user(&word, sizeof(word),
					     (void *)(sp + input))) /* NOLINT */
			return 0;
		digest = digest_input(digest, word, sp);
	}
	return digest == entry->digest ? stack : 0;
}

/* Sets the event's stack, or its key if that is not known yet. */
static __always_inline void find_stack(struct stack_event *event, struct task_struct *task,
				       const struct user_registers *user)
{
	__u64 process = hash_mix(task->group_leader->start_time, task->tgid);
	__u64 key = hash_mix(hash_mix(process, task->self_exec_id), generation);

	key = hash_mix(hash_mix(key, user->pc), user->sp % STACK_ALIGNMENT) | 1;
	for (__u32 way = 0; way < CACHE_WAYS && !event->stack; way++)
		event->stack =
			stack_if_same(first_way_of(key) + way, key, user->sp, user->fp, user->lr);
	event->key = event->stack ? 0 : key;
	event->pc = user->pc;
	event->sp = user->sp;
}

/* The running thread's stack is now that of "use" for thread "tid". */
static __always_inline void tell(void *context, __u32 tid, enum pp_stack_use use, __u64 timeout_ns)
{
	struct stack_event event = { .timeout_ns = timeout_ns, .tid = tid, .use = use };
	struct task_struct *task = bpf_get_current_task_btf();
	struct user_registers user = registers_of(task);
	struct thread_slot *slot = slot_of(tid);
	__u64 news;

	if (!slot)
		return;
	/* Code that an interrupt merely stopped has woken nobody. */
	if (!(task->flags & PF_KTHREAD) && (use == PP_STACK_SLEPT || user.in_system_call))
		find_stack(&event, task, &user);
	if (event.key) {
		slot->told[use] = 0;
		bpf_perf_event_output(context, &with_stack, BPF_F_CURRENT_CPU, &event,
				      sizeof(event));
		return;
	}
	news = hash_mix(hash_mix(hash_mix(hash_mix(telling, 0), tid), event.stack), timeout_ns);
	if (slot->told[use] != news &&
	    !bpf_perf_event_output(context, &without_stack, BPF_F_CURRENT_CPU, &event,
				   sizeof(event)))
		slot->told[use] = news;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(stack_newtask, struct task_struct *task)
{
	__u32 pid = task->tgid, *word = followed_word(pid);

	if (!word || follows_all)
		return 0;
	if (is_followed(bpf_get_current_pid_tgid() >> 32))
		__sync_fetch_and_or(word, 1U << pid % 32);
	else
		__sync_fetch_and_and(word, ~(1U << pid % 32));
	return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(stack_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	__u32 tid = prev->pid;
	struct thread_slot *slot;
	__u64 coming;

	if (preempt || !(prev_state & TASK_ASLEEP) || !is_followed(prev->tgid))
		return 0;
	slot = slot_of(tid);
	if (!slot)
		return 0;
	coming = slot->coming_timeout;
	if (coming >> TID_SHIFT == tid)
		slot->coming_timeout = 0;
	else
		coming = 0;
	tell(ctx, tid, PP_STACK_SLEPT, (coming & TIMEOUT_MASK) * 1000);
	return 0;
}

SEC("tp_btf/sched_waking")
int BPF_PROG(stack_waking, struct task_struct *task)
{
	if (is_followed(bpf_get_current_pid_tgid() >> 32))
		tell(ctx, task->pid, PP_STACK_WOKEN_BY, 0);
	return 0;
}

static __always_inline __u64 timeout_of(struct hrtimer *timer)
{
	return timeout_asked_for(timer->_softexpires - timer->base->offset, bpf_ktime_get_ns());
}

SEC("tp_btf/hrtimer_start")
int BPF_PROG(stack_timer, struct hrtimer *timer)
{
	__u64 callback = (__u64)timer->function, thread, timeout_us;
	bool lasts = callback == lasting_callbacks[0] || callback == lasting_callbacks[1] ||
		     callback == lasting_callbacks[2];
	struct thread_slot *slot;
	__u32 tid;

	if (callback != sleep_callback && !lasts)
		return 0;
	thread = bpf_get_current_pid_tgid();
	tid = thread;
	/* One that is running starts itself again, in an interrupt. */
	if (!is_followed(thread >> 32) || timer->base->running == timer)
		return 0;
	if (lasts) {
		tell(ctx, tid, PP_STACK_ARMED, timeout_of(timer));
		return 0;
	}
	slot = slot_of(tid);
	timeout_us = timeout_of(timer) / 1000;
	if (slot && timeout_us <= TIMEOUT_MASK)
		slot->coming_timeout = (__u64)tid << TID_SHIFT | timeout_us;
	return 0;
}
