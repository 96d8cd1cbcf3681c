// SPDX-License-Identifier: GPL-2.0-only
#include "unwind.h"

#include <dwarf.h>

#define MAX_OPERATIONS 128
#define MAX_DEPTH 8

struct architecture {
	int word_size, register_count, sp, fp;
	int sampled_pc;
	uint64_t address_mask;		/* leaves out pointer authentication, or the Thumb bit */
	uint8_t sampled[MAX_REGISTERS]; /* where each DWARF register is in perf's sample */
};

#define ARM_32                                                           \
	{                                                                \
		4, 15, 13, 11, 15, 0xfffffffe,                           \
		{                                                        \
			0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 \
		}                                                        \
	}
#define I386                                      \
	{                                         \
		4, 9, 4, 5, 8, UINT32_MAX,        \
		{                                 \
			0, 2, 3, 1, 7, 6, 4, 5, 8 \
		}                                 \
	}

/* The native one, then that of 32-bit processes. */
#if defined(__x86_64__)
#define REGISTER_MASK 0xff01ffULL
static const struct architecture architectures[] = { { 8,
						       17,
						       7,
						       6,
						       8,
						       UINT64_MAX,
						       { 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13,
							 14, 15, 16, 8 } },
						     I386 };
#elif defined(__i386__)
#define REGISTER_MASK 0x1ffULL
static const struct architecture architectures[] = { I386, I386 };
#elif defined(__aarch64__)
#define REGISTER_MASK 0x1ffffffffULL
static const struct architecture architectures[] = {
	{ 8, 32, 31, 29, 32, (1ULL << 48) - 1, { 0,  1,	 2,  3,	 4,  5,	 6,  7,	 8,  9,	 10,
						 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
						 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 } },
	ARM_32
};
#elif defined(__arm__)
#define REGISTER_MASK 0xffffULL
static const struct architecture architectures[] = { ARM_32, ARM_32 };
#else
#define REGISTER_MASK 0
static const struct architecture architectures[] = { I386, I386 };
#endif

struct operation {
	uint8_t atom;
	uint64_t number, number2;
};

/* The frame address's expression, then one for each register that the function changed. */
struct rules {
	int return_register;
	bool is_signal_frame, is_outermost;
	int count;
	struct rule {
		uint8_t target, first, length;
	} rules[MAX_REGISTERS + 1];
	struct operation operations[];
};

uint64_t unwind_register_mask(void)
{
	return REGISTER_MASK;
}

void cursor_init(struct cursor *cursor, bool is_32_bit, const uint64_t *sampled, const void *stack,
		 uint64_t size)
{
	const struct architecture *architecture = &architectures[is_32_bit];

	cursor->architecture = architecture;
	for (int i = 0; i < architecture->register_count; i++)
		cursor->registers[i] = sampled[architecture->sampled[i]];
	cursor->known = (1ULL << architecture->register_count) - 1;
	cursor->pc = sampled[architecture->sampled_pc];
	cursor->interrupted = true;
	cursor->stack = stack;
	cursor->stack_start = cursor->registers[architecture->sp];
	cursor->stack_size = size;
	cursor->ran_out = false;
	if (!cursor->inputs)
		return;
	for (int i = 0; i < architecture->register_count; i++)
		cursor->sources[i] = INPUT_OTHER_REGISTER;
	cursor->sources[architecture->sp] = INPUT_NONE;
	cursor->sources[architecture->fp] = INPUT_FRAME_POINTER;
#if defined(__aarch64__)
	cursor->sources[30] = INPUT_LINK_REGISTER;
#endif
	cursor->inputs->are_all = architecture->word_size == sizeof(uint64_t);
	cursor->inputs->pc = cursor->pc;
	cursor->inputs->sp = cursor->stack_start;
}

static void depend_on(const struct cursor *cursor, uint16_t where, uint64_t value)
{
	struct inputs *inputs = cursor->inputs;

	if (!inputs || where == INPUT_NONE)
		return;
	inputs->are_all &= where != INPUT_OTHER_REGISTER && inputs->count < MAX_INPUTS;
	if (!inputs->are_all)
		return;
	inputs->where[inputs->count] = where;
	inputs->values[inputs->count++] = value;
}

static uint64_t use_register(struct cursor *cursor, int number)
{
	depend_on(cursor, cursor->sources[number], cursor->registers[number]);
	cursor->sources[number] = INPUT_NONE;
	return cursor->registers[number];
}

static void add_rule(struct rules *rules, int target, const Dwarf_Op *operations, size_t length)
{
	size_t first = rules->count ? rules->rules[rules->count - 1].first +
					      rules->rules[rules->count - 1].length
				    : 0;

	/* An empty rule makes its register unknown. */
	if (first + length > MAX_OPERATIONS)
		length = 0;
	for (size_t i = 0; i < length; i++)
		rules->operations[first + i] =
			(struct operation){ operations[i].atom, operations[i].number,
					    operations[i].number2 };
	rules->rules[rules->count++] = (struct rule){ target, first, length };
}

struct rules *rules_read(const struct cursor *cursor, struct binary *binary, uint64_t address)
{
	AUTO_FREE Dwarf_Frame *frame = binary_frame_at(binary, address);
	Dwarf_Op room[3], *operations;
	struct rules *rules;
	const struct rule *last;
	size_t length;

	if (!frame || dwarf_frame_cfa(frame, &operations, &length))
		return NULL;
	rules = xcalloc(1, sizeof(*rules) + MAX_OPERATIONS * sizeof(struct operation));
	rules->return_register = dwarf_frame_info(frame, NULL, NULL, &rules->is_signal_frame);
	add_rule(rules, 0, operations, length);
	for (int i = 0; i < cursor->architecture->register_count; i++) {
		if (dwarf_frame_register(frame, i, room, &operations, &length))
			continue;
		/* An undefined return address marks the outermost frame. Elsewhere it does no harm.
		 */
		if (length)
			add_rule(rules, i, operations, length);
		else if (operations && i == rules->return_register)
			rules->is_outermost = true;
	}
	last = &rules->rules[rules->count - 1];
	return xreallocarray(
		rules, 1, sizeof(*rules) + (last->first + last->length) * sizeof(struct operation));
}

static bool peek_word(struct cursor *cursor, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - cursor->stack_start;
	uint32_t narrow;

	if (offset >= cursor->stack_size ||
	    offset + cursor->architecture->word_size > cursor->stack_size) {
		cursor->ran_out |= address >= cursor->stack_start;
		return false;
	}
	if (cursor->architecture->word_size == sizeof(*word)) {
		memcpy(word, cursor->stack + offset, sizeof(*word));
	} else {
		memcpy(&narrow, cursor->stack + offset, sizeof(narrow));
		*word = narrow;
	}
	return true;
}

static bool read_word(struct cursor *cursor, uint64_t address, uint64_t *word)
{
	if (!peek_word(cursor, address, word))
		return false;
	depend_on(cursor, address - cursor->stack_start, *word);
	return true;
}

static bool read_register(struct cursor *cursor, uint64_t number, uint64_t offset, uint64_t *value)
{
	if (number >= MAX_REGISTERS || !(cursor->known >> number & 1))
		return false;
	*value = use_register(cursor, (int)number) + offset;
	return true;
}

/* The operations that take nothing from the stack. */
static bool operand_of(struct cursor *cursor, const struct operation *operation, uint64_t cfa,
		       uint64_t *value)
{
	uint8_t atom = operation->atom;

	*value = atom == DW_OP_call_frame_cfa ? cfa : operation->number;
	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		*value = atom - DW_OP_lit0;
	else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return read_register(cursor, atom - DW_OP_breg0, operation->number, value);
	else if (atom == DW_OP_bregx || atom == DW_OP_regx)
		return read_register(cursor, operation->number,
				     atom == DW_OP_bregx ? operation->number2 : 0, value);
	else if (atom != DW_OP_call_frame_cfa && (atom < DW_OP_const1u || atom > DW_OP_consts))
		return false;
	return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Enough of DWARF for what compilers, linkers and the C library put in call frame information. */
static bool evaluate(struct cursor *cursor, const struct rules *rules, int index, uint64_t cfa,
		     uint64_t *result, uint16_t *source)
{
	const struct operation *operation = &rules->operations[rules->rules[index].first];
	uint64_t stack[MAX_DEPTH];
	bool is_value = index == 0;
	int depth = 0;

	for (int left = rules->rules[index].length; left--; operation++) {
		if (depth && operation->atom == DW_OP_plus_uconst) {
			stack[depth - 1] += operation->number;
		} else if (operation->atom == DW_OP_stack_value) {
			is_value = true;
		} else if (depth && operation->atom == DW_OP_deref) {
			if (!read_word(cursor, stack[depth - 1], &stack[depth - 1]))
				return false;
		} else if (depth < MAX_DEPTH && operand_of(cursor, operation, cfa, &stack[depth])) {
			is_value |= operation->atom == DW_OP_regx;
			depth++;
		} else if (depth < 2 ||
			   !combine(operation->atom, &stack[depth - 2], stack[depth - 1])) {
			return false;
		} else {
			depth--;
		}
	}
	if (!depth)
		return false;
	*result = stack[depth - 1];
	*source = is_value ? INPUT_NONE : *result - cursor->stack_start;
	return is_value || peek_word(cursor, *result, result);
}

static enum step follow_rules(struct cursor *cursor, const struct rules *rules)
{
	uint64_t cfa, values[MAX_REGISTERS + 1], found = 0;
	uint16_t sources[MAX_REGISTERS + 1];

	if (rules->is_outermost)
		return STEP_OUTERMOST;
	if (!evaluate(cursor, rules, 0, 0, &cfa, &sources[0]))
		return STEP_FAILED;
	for (int i = 1; i < rules->count; i++)
		found |= (uint64_t)evaluate(cursor, rules, i, cfa, &values[i], &sources[i]) << i;
	cursor->registers[cursor->architecture->sp] = cfa;
	cursor->sources[cursor->architecture->sp] = INPUT_NONE;
	for (int i = 1; i < rules->count; i++) {
		int target = rules->rules[i].target;

		/* In an epilogue, a register is restored before its rule says so. */
		if (found >> i & 1) {
			cursor->registers[target] = values[i];
			cursor->sources[target] = sources[i];
		} else if (target == rules->return_register) {
			return STEP_FAILED;
		}
	}
	cursor->interrupted = rules->is_signal_frame;
	return read_register(cursor, rules->return_register, 0, &cursor->pc) ? STEP_DONE
									     : STEP_FAILED;
}

static enum step follow_frame_pointer(struct cursor *cursor)
{
	const struct architecture *architecture = cursor->architecture;
	uint64_t frame = use_register(cursor, architecture->fp);

	if (frame < cursor->registers[architecture->sp] ||
	    !read_word(cursor, frame + architecture->word_size, &cursor->pc) ||
	    !read_word(cursor, frame, &cursor->registers[architecture->fp])) {
		/* Without rules, there is no telling whether that was a frame pointer at all. */
		cursor->ran_out = false;
		return frame ? STEP_FAILED : STEP_OUTERMOST;
	}
	cursor->registers[architecture->sp] = frame + 2 * architecture->word_size;
	cursor->interrupted = false;
	return STEP_DONE;
}

enum step cursor_step(struct cursor *cursor, const struct rules *rules)
{
	uint64_t pc = cursor->pc, sp = cursor->registers[cursor->architecture->sp];
	enum step step = rules ? follow_rules(cursor, rules) : follow_frame_pointer(cursor);

	cursor->pc &= cursor->architecture->address_mask;
	if (step != STEP_DONE)
		return step;
	if (!cursor->pc)
		return STEP_OUTERMOST;
	return pc == cursor->pc && sp == cursor->registers[cursor->architecture->sp] ? STEP_FAILED
										     : STEP_DONE;
}
