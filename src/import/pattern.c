// SPDX-License-Identifier: GPL-2.0-only
#include "import/pattern.h"

/* Far above any name, and it bounds the search for where one ends. */
#define MAX_FIELD_BYTES 256
#define STATE_DEAD 0x10

void pattern_compile(struct pattern *pattern, const char *text)
{
	for (struct step *step = pattern->steps;; step++) {
		size_t size = strcspn(text, "%");

		*step = (struct step){ text, size, text[size] ? text[size + 1] : '\0' };
		if (!step->field)
			return;
		text += size + 2;
	}
}

static bool read_number(struct bytes *rest, uint64_t *value)
{
	bool negative = bytes_skip(rest, "-");

	if (!bytes_decimal(rest, value))
		return false;
	*value = negative ? -*value : *value;
	return true;
}

/* Letters and an arrow, or a bare number from "trace-cmd report -R". */
static void read_state(struct bytes *rest, uint64_t *state)
{
	bytes_decimal(rest, state);
	for (; rest->at < rest->end && *rest->at != ' '; rest->at++)
		if (*rest->at == 'X' || *rest->at == 'Z' || *rest->at == 'x')
			*state = STATE_DEAD;
	bytes_skip(rest, " ==>");
}

/* The kernel may put " [module]" after the name, and trace-cmd "/0x" and an offset. */
static struct bytes read_function(struct bytes rest)
{
	struct bytes name = bytes_before(rest, ' '), module = { name.end, rest.end };

	if (bytes_skip(&module, " [") && bytes_skip_past(&module, "]"))
		name.end = module.at;
	return bytes_before(name, '/');
}

static bool match(const struct step *step, struct bytes rest, struct hit *hit);

static bool match_text(const struct step *step, struct bytes rest, struct hit *hit)
{
	const struct step *next = step + 1;
	const char *end = rest.end;

	/* A literal's last sign is mostly "=", which is rarer than its first. */
	if (next->size) {
		const char *limit = rest.at + MIN(bytes_size(rest), MAX_FIELD_BYTES);
		const char *last = rest.at + MIN(bytes_size(rest), next->size - 1U);

		do {
			last = memchr(last, next->literal[next->size - 1], limit - last);
			if (!last)
				return false;
			end = ++last - next->size;
		} while (!match(next, (struct bytes){ end, rest.end }, hit));
	}
	if (step->field != '?')
		hit->text[step->field - 'A'] = (struct bytes){ rest.at, end };
	return true;
}

static bool match(const struct step *step, struct bytes rest, struct hit *hit)
{
	for (uint64_t unused;; step++) {
		if (bytes_size(rest) < step->size ||
		    !same_bytes(rest.at, step->literal, step->size))
			return false;
		rest.at += step->size;
		switch (step->field) {
		case '\0':
			return true;
		case 'A':
		case 'B':
		case '?':
			return match_text(step, rest, hit);
		case 'F':
			hit->text[0] = read_function(rest);
			return true;
		case 'S':
			read_state(&rest, &hit->number[2]);
			break;
		case 'X':
			bytes_skip(&rest, "0x");
			hit->number[1] = bytes_hexadecimal(&rest);
			break;
		default:
			if (!read_number(&rest, step->field == '_'
							? &unused
							: &hit->number[step->field - '0']))
				return false;
		}
	}
}

bool pattern_match(const struct pattern *pattern, struct bytes fields, struct hit *hit)
{
	return match(pattern->steps, fields, hit);
}
