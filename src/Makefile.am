# SPDX-License-Identifier: GPL-2.0-only

pkginclude_HEADERS = \
	src/include/powerprof/evidence.h \
	src/include/powerprof/plugin.h \
	src/include/powerprof/record.h

noinst_LTLIBRARIES += src/libsdk.la
src_libsdk_la_SOURCES = \
	src/sdk/apwr_abi.h \
	src/sdk/base.c \
	src/sdk/base.h \
	src/sdk/cycles.c \
	src/sdk/cycles.h \
	src/sdk/hash.h \
	src/sdk/kallsyms.c \
	src/sdk/kallsyms.h \
	src/sdk/kernel_types.h \
	src/sdk/light_skeleton.h \
	src/sdk/mix.h \
	src/sdk/pace.h \
	src/sdk/perf_ring.c \
	src/sdk/perf_ring.h \
	src/sdk/rapl.c \
	src/sdk/rapl.h \
	src/sdk/reducer.h \
	src/sdk/reducer_state.h \
	src/sdk/refuse.c \
	src/sdk/refuse.h \
	src/sdk/registers.c \
	src/sdk/registers.h \
	src/sdk/ring_layout.h \
	src/sdk/rings.c \
	src/sdk/rings.h \
	src/sdk/shell.c \
	src/sdk/shell.h \
	src/sdk/supplies.c \
	src/sdk/supplies.h \
	src/sdk/sysfs.c \
	src/sdk/sysfs.h \
	src/sdk/topology.c \
	src/sdk/topology.h \
	src/sdk/trace.c \
	src/sdk/trace.h \
	src/sdk/x86.c \
	src/sdk/x86.h

if WITH_TRACEPOINTS
noinst_LTLIBRARIES += src/libtracepoints.la
src_libtracepoints_la_SOURCES = \
	src/sdk/tracefs.c \
	src/sdk/tracefs.h \
	src/sdk/tracepoints.c \
	src/sdk/tracepoints.h
src_libtracepoints_la_LIBADD = $(TRACEEVENT_LIBS)
endif

if WITH_SYMBOLS
noinst_LTLIBRARIES += src/libbuildid.la
src_libbuildid_la_SOURCES = src/sdk/build_id.c src/sdk/build_id.h
src_libbuildid_la_LIBADD = $(DW_LIBS)

module_LTLIBRARIES += src/symbols.la
src_symbols_la_SOURCES = \
	src/symbols/reader/finder.c \
	src/symbols/reader/image.c \
	src/symbols/reader/places.c \
	src/symbols/reader/reader.h \
	src/symbols/reader/resolve.c
if WITH_ASSEMBLY
src_symbols_la_SOURCES += src/symbols/reader/disassemble.c
else
src_symbols_la_SOURCES += src/symbols/reader/no_assembly.c
endif
src_symbols_la_LDFLAGS = $(PLUGIN_LDFLAGS)
src_symbols_la_LIBADD = src/libbuildid.la src/libsdk.la $(CAPSTONE_LIBS) -lstdc++
endif

# All of the program but its command line, so that unit tests can link it.
noinst_LIBRARIES = src/libcore.a
CORE_LIBS = src/libcore.a src/libsdk.la $(ZSTD_LIBS) $(JSON_LIBS) $(CSV_LIBS) -ldl -lm
src_libcore_a_SOURCES = \
	src/analysis/attribution.c \
	src/analysis/attribution.h \
	src/analysis/catalog.c \
	src/analysis/catalog.h \
	src/analysis/cause.c \
	src/analysis/cause.h \
	src/analysis/code.c \
	src/analysis/code.h \
	src/analysis/devices.c \
	src/analysis/devices.h \
	src/analysis/figures.c \
	src/analysis/figures.h \
	src/analysis/fit.c \
	src/analysis/fit.h \
	src/analysis/fold.c \
	src/analysis/fold.h \
	src/analysis/fold_code.c \
	src/analysis/fold_code.h \
	src/analysis/fold_detail.c \
	src/analysis/fold_devices.c \
	src/analysis/fold_samples.c \
	src/analysis/history.c \
	src/analysis/history.h \
	src/analysis/platform_tallies.h \
	src/analysis/schedule.c \
	src/analysis/schedule.h \
	src/analysis/shares.c \
	src/analysis/shares.h \
	src/analysis/slices.c \
	src/analysis/slices.h \
	src/analysis/stretch.c \
	src/analysis/stretch.h \
	src/analysis/tally.c \
	src/analysis/tally.h \
	src/analysis/tasks.c \
	src/analysis/tasks.h \
	src/analysis/trend.c \
	src/analysis/trend.h \
	src/analysis/usage.c \
	src/analysis/usage.h \
	src/collect/control.c \
	src/collect/control.h \
	src/collect/counters.c \
	src/collect/counters.h \
	src/collect/host.c \
	src/collect/host.h \
	src/collect/loader.c \
	src/collect/loader.h \
	src/collect/loop.c \
	src/collect/loop.h \
	src/collect/machine.c \
	src/collect/machine.h \
	src/collect/options.h \
	src/collect/priority.c \
	src/collect/priority.h \
	src/collect/privilege.c \
	src/collect/privilege.h \
	src/collect/recorder.c \
	src/collect/recorder.h \
	src/collect/session.c \
	src/collect/session.h \
	src/collect/sources.c \
	src/collect/sources.h \
	src/collect/target.c \
	src/collect/target.h \
	src/collect/total.c \
	src/collect/total.h \
	src/collect/user.c \
	src/collect/user.h \
	src/collect/window.c \
	src/collect/window.h \
	src/collect/workload.c \
	src/collect/workload.h \
	src/record/decode.c \
	src/record/decode.h \
	src/record/format.c \
	src/record/format.h \
	src/record/reader.c \
	src/record/reader.h \
	src/record/result.c \
	src/record/result.h \
	src/record/writer.c \
	src/record/writer.h \
	src/report/caveats.c \
	src/report/caveats.h \
	src/report/code_caveats.c \
	src/report/digest.c \
	src/report/digest.h \
	src/report/group.c \
	src/report/query.c \
	src/report/query.h \
	src/report/render.h \
	src/report/render_csv.c \
	src/report/render_json.c \
	src/report/render_text.c \
	src/report/reports.c \
	src/report/reports.h \
	src/report/samples.c \
	src/report/samples.h \
	src/report/sleep_site.c \
	src/report/sleep_site.h \
	src/report/table.c \
	src/report/table.h \
	src/report/tables/achieved.c \
	src/report/tables/annotate.c \
	src/report/tables/call_tree.c \
	src/report/tables/counters.c \
	src/report/tables/cpus.c \
	src/report/tables/cstates.c \
	src/report/tables/devices.c \
	src/report/tables/energy.c \
	src/report/tables/hotspots.c \
	src/report/tables/processes.c \
	src/report/tables/pstates.c \
	src/report/tables/sources.c \
	src/report/tables/summary.c \
	src/report/tables/suspend.c \
	src/report/tables/timeline.c \
	src/report/tables/wakelocks.c \
	src/report/tables/wakeups.c \
	src/report/text.c \
	src/report/text.h \
	src/symbols/symbols.c \
	src/symbols/symbols.h

bin_PROGRAMS = powerprof
powerprof_LDADD = $(CORE_LIBS)
powerprof_SOURCES = \
	src/cli/arguments.c \
	src/cli/check.c \
	src/cli/cli.h \
	src/cli/collect.c \
	src/cli/collect_options.c \
	src/cli/command.c \
	src/cli/common_options.c \
	src/cli/finalize.c \
	src/cli/help.c \
	src/cli/main.c \
	src/cli/options.h \
	src/cli/output.c \
	src/cli/report.c \
	src/cli/report_options.c \
	src/cli/values.c \
	src/cli/values.h \
	src/cli/view.c
