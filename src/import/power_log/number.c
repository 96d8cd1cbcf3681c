// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/number.h"

#define MAX_EXPONENT 300
#define GROUP_DIGITS 3

/* strtold() knows one decimal mark and no thousands, and would take most of an import's time. */
struct decimal {
	uint64_t digits;
	int exponent;
};

/* Of a plain, no-break or narrow space. */
static size_t space_length(const char *at)
{
	if (!(*at & 0x80))
		return *at == ' ';
	return starts_with(at, "\xc2\xa0") ? 2 : starts_with(at, "\xe2\x80\xaf") ? 3 : 0;
}

static const char *skip_spaces(const char *at)
{
	while (space_length(at))
		at += space_length(at);
	return at;
}

static const char *take_digits(const char *at, struct decimal *decimal, bool is_fraction)
{
	for (; is_digit(*at); at++) {
		if (decimal->digits < UINT64_MAX / 10) {
			decimal->digits = decimal->digits * 10 + (*at - '0');
			decimal->exponent -= is_fraction;
		} else {
			decimal->exponent += !is_fraction;
		}
	}
	return at;
}

/* Where the digits start, if a separator and a group of thousands are at "at". */
static const char *next_group(const char *at, char decimal_mark)
{
	size_t length =
		*at == (decimal_mark == ',' ? '.' : ',') || *at == '\'' ? 1 : space_length(at);

	return length && strspn(at + length, "0123456789") == GROUP_DIGITS ? at + length : NULL;
}

static const char *take_exponent(const char *at, struct decimal *decimal)
{
	char *end;
	long exponent;

	if ((*at | 0x20) != 'e' || !is_digit(at[1 + (at[1] == '-' || at[1] == '+')]))
		return at;
	exponent = strtol(at + 1, &end, 10);
	decimal->exponent += (int)MAX(MIN(exponent, MAX_EXPONENT), -MAX_EXPONENT);
	return end;
}

static long double value_of(struct decimal decimal)
{
	long double power = 1;

	for (int i = MIN(abs(decimal.exponent), MAX_EXPONENT); i > 0; i--)
		power *= 10;
	return decimal.exponent < 0 ? decimal.digits / power : decimal.digits * power;
}

const char *log_number(const char *text, char decimal_mark, long double *number)
{
	struct decimal decimal = { 0 };
	const char *at = skip_spaces(text), *first, *group;
	bool is_negative = *at == '-';

	first = at + (is_negative || *at == '+');
	if (!is_digit(first[*first == decimal_mark]))
		return NULL;
	at = take_digits(first, &decimal, false);
	if (decimal.digits && at - first <= GROUP_DIGITS)
		while ((group = next_group(at, decimal_mark)))
			at = take_digits(group, &decimal, false);
	if (*at == decimal_mark)
		at = take_digits(at + 1, &decimal, true);
	at = take_exponent(at, &decimal);
	*number = is_negative ? -value_of(decimal) : value_of(decimal);
	return skip_spaces(at);
}

static bool reads_whole(const char *text, char decimal_mark, long double *number)
{
	const char *rest = log_number(text, decimal_mark, number);

	return rest && !strpbrk(rest, "0123456789.,:/-");
}

char log_number_mark(const char *text)
{
	long double by_point, by_comma;
	bool point = reads_whole(text, '.', &by_point), comma = reads_whole(text, ',', &by_comma);

	if (point && comma)
		return by_point == by_comma ? '\0' : MARK_AMBIGUOUS;
	return (char)(point ? '.' : comma ? ',' : '\0');
}
