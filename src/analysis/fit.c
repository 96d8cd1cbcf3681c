// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fit.h"

#include <math.h>

/* A column must vary on its own by a tenth of its size, or timing noise passes for signal. */
#define MAX_INFLATION 100
#define SIGMAS 3
#define MAX_RELATIVE_ERROR 0.3
/* Power is not quite linear in cycles, and the residuals show only a part of that. */
#define MODEL_ERROR 0.05
#define MIN_FREEDOM 4
#define MINOR_SHARE 0.02
/* Keeps columns that are exactly in step from making the matrix singular. */
#define RIDGE 1e-10

/* A choice of which columns stand alone, and the regression that it gives. */
struct trial {
	int place[FIT_COLUMNS]; /* of each column in the regression, or -1 */
	int size, pool;		/* "pool" is a place, or -1 */
	double matrix[FIT_COLUMNS][FIT_COLUMNS];
	struct range rates[FIT_COLUMNS];
	bool sound[FIT_COLUMNS];
};

void fit_add(struct fit *fit, const double columns[FIT_COLUMNS], double joules)
{
	for (int i = 0; i < FIT_COLUMNS; i++) {
		if (columns[i] == 0)
			continue;
		for (int k = 0; k < FIT_COLUMNS; k++)
			fit->products[i][k] += columns[i] * columns[k];
		fit->with_energy[i] += columns[i] * joules;
		fit->totals[i] += columns[i];
	}
	fit->energy += joules;
	fit->energy_squares += joules * joules;
	fit->intervals++;
}

static void move_to_rest(double values[FIT_COLUMNS], int column)
{
	values[FIT_REST] += values[column];
	values[column] = 0;
}

void fit_retire(struct fit *fit, int column)
{
	for (int i = 0; i < FIT_COLUMNS; i++)
		move_to_rest(fit->products[i], column);
	for (int i = 0; i < FIT_COLUMNS; i++) {
		fit->products[FIT_REST][i] += fit->products[column][i];
		fit->products[column][i] = 0;
	}
	move_to_rest(fit->with_energy, column);
	move_to_rest(fit->totals, column);
}

static double pool_cycles(const struct fit *fit, const bool separate[FIT_COLUMNS])
{
	double cycles = 0;

	for (int i = FIT_REST; i < FIT_COLUMNS; i++)
		cycles += separate && separate[i] ? 0 : fit->totals[i];
	return cycles;
}

static bool is_minor(const struct fit *fit, const bool separate[FIT_COLUMNS])
{
	return pool_cycles(fit, separate) < MINOR_SHARE * pool_cycles(fit, NULL);
}

static void place_columns(struct trial *trial, const struct fit *fit,
			  const bool separate[FIT_COLUMNS], bool with_pool)
{
	*trial = (struct trial){ .size = 1, .pool = -1 };
	if (with_pool && pool_cycles(fit, separate) > 0)
		trial->pool = trial->size++;
	for (int i = FIT_REST; i < FIT_COLUMNS; i++)
		trial->place[i] = separate[i] ? trial->size++ : trial->pool;
}

/* Gauss-Jordan in place. A positive definite matrix needs no pivoting. */
static void invert(double matrix[FIT_COLUMNS][FIT_COLUMNS], int size)
{
	for (int pivot = 0; pivot < size; pivot++) {
		double divisor = fmax(matrix[pivot][pivot], RIDGE);

		matrix[pivot][pivot] = 1;
		for (int k = 0; k < size; k++)
			matrix[pivot][k] /= divisor;
		for (int row = 0; row < size; row++) {
			double factor = matrix[row][pivot];

			if (row == pivot)
				continue;
			matrix[row][pivot] = 0;
			for (int k = 0; k < size; k++)
				matrix[row][k] -= factor * matrix[pivot][k];
		}
	}
}

static void regress(struct trial *trial, const struct fit *fit)
{
	double with_energy[FIT_COLUMNS] = { 0 }, norm[FIT_COLUMNS] = { 0 };
	double with_baseline, freedom = (double)fit->intervals - trial->size,
			      residual = fit->energy_squares;

	for (int i = 0; i < FIT_COLUMNS; i++) {
		if (trial->place[i] < 0)
			continue;
		for (int k = 0; k < FIT_COLUMNS; k++)
			if (trial->place[k] >= 0)
				trial->matrix[trial->place[i]][trial->place[k]] +=
					fit->products[i][k];
		with_energy[trial->place[i]] += fit->with_energy[i];
	}
	/* With ones on the diagonal, the inverse's diagonal is each column's variance inflation. */
	for (int i = 0; i < trial->size; i++)
		norm[i] = sqrt(trial->matrix[i][i]);
	for (int i = 0; i < trial->size; i++)
		for (int k = 0; k < trial->size; k++)
			trial->matrix[i][k] =
				i == k ? 1 + RIDGE : trial->matrix[i][k] / (norm[i] * norm[k]);
	with_baseline = trial->pool < 0 ? 0 : trial->matrix[0][trial->pool];
	invert(trial->matrix, trial->size);

	for (int i = 0; i < trial->size; i++) {
		for (int k = 0; k < trial->size; k++)
			trial->rates[i].value +=
				trial->matrix[i][k] * with_energy[k] / (norm[i] * norm[k]);
		residual -= trial->rates[i].value * with_energy[i];
	}
	for (int i = 0; i < trial->size; i++) {
		double rate = trial->rates[i].value;
		double error = SIGMAS *
			       sqrt(fmax(residual, 0) / fmax(freedom, 1) * trial->matrix[i][i]) /
			       norm[i];
		double margin = error + MODEL_ERROR * fabs(rate);
		/* The pool is whatever is left, and need only be told from the baseline. */
		double inflation = i == trial->pool
					   ? 1 / fmax(1 - with_baseline * with_baseline, RIDGE)
					   : trial->matrix[i][i];

		trial->sound[i] = freedom >= MIN_FREEDOM && inflation <= MAX_INFLATION &&
				  error < MAX_RELATIVE_ERROR * rate;
		trial->rates[i] = (struct range){ fmax(rate, 0), fmax(rate - margin, 0),
						  fmax(rate + margin, 0) };
	}
}

/* The separate column with the fewest cycles among those that the data does not support; or 0. */
static int weakest_column(const struct trial *trial, const struct fit *fit,
			  const bool separate[FIT_COLUMNS])
{
	int weakest = 0;

	for (int i = FIT_FIRST_TASK; i < FIT_COLUMNS; i++)
		if (separate[i] && !trial->sound[trial->place[i]] &&
		    (!weakest || fit->totals[i] < fit->totals[weakest]))
			weakest = i;
	return weakest;
}

/* Regresses with these columns separate. Returns one that must join the pool, or 0. */
static int attempt(struct trial *trial, const struct fit *fit, struct fit_result *result)
{
	int weakest;

	place_columns(trial, fit, result->separate, true);
	regress(trial, fit);
	weakest = weakest_column(trial, fit, result->separate);
	result->pool_resolved = trial->pool < 0 || trial->sound[trial->pool];
	result->pool_is_minor = is_minor(fit, result->separate);

	/* Leaving a large pool out would hand its energy to the columns that vary with it. */
	if (!weakest || result->pool_resolved || !result->pool_is_minor)
		return weakest;
	place_columns(trial, fit, result->separate, false);
	regress(trial, fit);
	return weakest_column(trial, fit, result->separate);
}

/* What the separate columns leave is known, even if it cannot be split further. */
static void fold_pool_into_baseline(const struct fit *fit, struct fit_result *result)
{
	struct range left = { fit->energy, fit->energy, fit->energy };
	double seconds = fit->totals[FIT_BASELINE];

	for (int i = FIT_FIRST_TASK; i < FIT_COLUMNS; i++) {
		if (!result->separate[i])
			continue;
		left.value -= result->rates[i].value * fit->totals[i];
		left.low -= result->rates[i].high * fit->totals[i];
		left.high -= result->rates[i].low * fit->totals[i];
	}
	result->rates[FIT_BASELINE] =
		(struct range){ fmax(left.value, 0) / seconds, fmax(left.low, 0) / seconds,
				fmax(left.high, 0) / seconds };
	result->rates[FIT_REST] = (struct range){ 0 };
}

bool fit_solve(const struct fit *fit, struct fit_result *result)
{
	AUTO_FREE struct trial *trial = xcalloc(1, sizeof(*trial));
	int weakest;

	*result = (struct fit_result){ 0 };
	if (fit->intervals <= MIN_FREEDOM)
		return false;
	for (int i = FIT_FIRST_TASK; i < FIT_COLUMNS; i++)
		result->separate[i] = fit->totals[i] > 0;
	while ((weakest = attempt(trial, fit, result))) {
		result->separate[weakest] = false;
		if (is_minor(fit, result->separate))
			continue;
		/* One at a time, the last of two that are in step would take the other's energy. */
		for (int i = FIT_FIRST_TASK; i < FIT_COLUMNS; i++)
			result->separate[i] = result->separate[i] && trial->sound[trial->place[i]];
	}

	for (int i = 0; i < FIT_COLUMNS; i++)
		if (trial->place[i] >= 0)
			result->rates[i] = trial->rates[trial->place[i]];
	if (!result->pool_resolved)
		fold_pool_into_baseline(fit, result);
	return true;
}
