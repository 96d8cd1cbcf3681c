# SPDX-License-Identifier: GPL-2.0-only
# "make check" runs the unit tests. "./dev test" runs them and everything end to end.

TESTS += tests/unit/test_counters tests/unit/test_fit tests/unit/test_hash \
	tests/unit/test_recording tests/unit/test_reducer
check_PROGRAMS += $(TESTS) tests/churn tests/hold_awake tests/plant tests/synthesize
LDADD = $(CORE_LIBS) $(CMOCKA_LIBS)

tests_churn_SOURCES = tests/programs/churn.c
tests_hold_awake_SOURCES = tests/programs/hold_awake.c
tests_hold_awake_LDADD =
tests_plant_SOURCES = tests/programs/plant.c
tests_plant_LDADD = -lpthread
tests_synthesize_SOURCES = tests/programs/synthesize.c

EXTRA_DIST += tests/bench tests/rig tests/pytest.ini tests/unit/unit.h \
	$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/*.py $(srcdir)/tests/programs/*.c))

test-programs: $(check_PROGRAMS)

# The installed program finds its plugins.
installcheck-local:
	$(bindir)/powerprof -check -format csv

LINT_FLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) -std=gnu11
print-%:
	@: $(info $(subst ',,$($*)))

.PHONY: test-programs
