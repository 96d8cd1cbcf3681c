# SPDX-License-Identifier: GPL-2.0-only

PLUGIN_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,-z,defs

pkglib_LTLIBRARIES += plugins/procstat.la
plugins_procstat_la_SOURCES = plugins/procstat/plugin.c
plugins_procstat_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_procstat_la_LIBADD = src/libsdk.la

pkglib_LTLIBRARIES += plugins/rapl-perf.la
plugins_rapl_perf_la_SOURCES = plugins/rapl-perf/plugin.c
plugins_rapl_perf_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_rapl_perf_la_LIBADD = src/libsdk.la

pkglib_LTLIBRARIES += plugins/rapl-msr.la
plugins_rapl_msr_la_SOURCES = plugins/rapl-msr/plugin.c
plugins_rapl_msr_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_rapl_msr_la_LIBADD = src/libsdk.la

pkglib_LTLIBRARIES += plugins/residency.la
plugins_residency_la_SOURCES = \
	plugins/residency/achieved.c \
	plugins/residency/clock.c \
	plugins/residency/plugin.c \
	plugins/residency/residency.h \
	plugins/residency/throttling.c
plugins_residency_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_residency_la_LIBADD = src/libsdk.la

pkglib_LTLIBRARIES += plugins/hwmon.la
plugins_hwmon_la_SOURCES = plugins/hwmon/plugin.c
plugins_hwmon_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_hwmon_la_LIBADD = src/libsdk.la

pkglib_LTLIBRARIES += plugins/battery.la
plugins_battery_la_SOURCES = plugins/battery/plugin.c
plugins_battery_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_battery_la_LIBADD = src/libsdk.la -lm

pkglib_LTLIBRARIES += plugins/nvml.la
plugins_nvml_la_SOURCES = plugins/nvml/plugin.c
plugins_nvml_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_nvml_la_LIBADD = src/libsdk.la -ldl

pkglib_LTLIBRARIES += plugins/apwr.la
plugins_apwr_la_SOURCES = \
	plugins/apwr/achieved.c \
	plugins/apwr/achieved.h \
	plugins/apwr/plugin.c
plugins_apwr_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_apwr_la_LIBADD = src/libsdk.la

pkglib_LTLIBRARIES += plugins/devices.la
plugins_devices_la_SOURCES = \
	plugins/devices/charge.c \
	plugins/devices/devices.h \
	plugins/devices/plugin.c \
	plugins/devices/runtime.c \
	plugins/devices/suspend.c \
	plugins/devices/wakelocks.c
plugins_devices_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_devices_la_LDFLAGS = $(PLUGIN_LDFLAGS)
if WITH_TRACEPOINTS
plugins_devices_la_SOURCES += plugins/devices/steps.c
plugins_devices_la_LIBADD = src/libtracepoints.la src/libsdk.la
else
plugins_devices_la_CPPFLAGS += -DWITHOUT_STEPS
plugins_devices_la_LIBADD = src/libsdk.la
endif

if WITH_POWERCAP
pkglib_LTLIBRARIES += plugins/powercap.la
plugins_powercap_la_SOURCES = \
	plugins/powercap/plugin.c \
	plugins/powercap/zone.c \
	plugins/powercap/zone.h
plugins_powercap_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_powercap_la_LIBADD = src/libsdk.la $(POWERCAP_LIBS)
endif

if WITH_CPUPOWER
pkglib_LTLIBRARIES += plugins/cpuidle.la
plugins_cpuidle_la_SOURCES = plugins/cpuidle/plugin.c
plugins_cpuidle_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_cpuidle_la_LIBADD = src/libsdk.la -lcpupower
if WITH_TRACEPOINTS
pkglib_LTLIBRARIES += plugins/cpufreq.la
plugins_cpufreq_la_SOURCES = plugins/cpufreq/plugin.c
plugins_cpufreq_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_cpufreq_la_LIBADD = src/libtracepoints.la src/libsdk.la -lcpupower
endif
endif

if WITH_TRACEPOINTS
pkglib_LTLIBRARIES += plugins/wake-perf.la
plugins_wake_perf_la_SOURCES = \
	plugins/wake-perf/plugin.c \
	plugins/wake-perf/tasks.c \
	plugins/wake-perf/tasks.h
plugins_wake_perf_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_wake_perf_la_LIBADD = src/libtracepoints.la src/libsdk.la
endif

if WITH_BPF
pkglib_LTLIBRARIES += plugins/wake-bpf.la
plugins_wake_bpf_la_SOURCES = plugins/wake-bpf/plugin.c
plugins_wake_bpf_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_wake_bpf_la_LIBADD = src/libsdk.la $(BPF_LIBS)
BUILT_SOURCES += wake.skel.h
endif

EXTRA_DIST += plugins/wake-bpf/wake.bpf.c plugins/wake-bpf/tasks.bpf.h \
	plugins/hotspots/stack_cache.bpf.c
CLEANFILES += wake.bpf.o wake.skel.h stack_cache.bpf.o stack_cache.skel.h

BPF_COMPILE_FLAGS = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -ffreestanding -Wall -Wextra \
	-Wno-unused-parameter $(filter -Werror,$(CFLAGS)) -I$(srcdir)/src -I$(srcdir)/src/include \
	$(BPF_CFLAGS) $(BPF_ARCH_CPPFLAGS)

BPF_INPUTS = src/sdk/kernel_types.h $(pkginclude_HEADERS)
COMPILE_BPF = $(AM_V_GEN)$(CLANG) $(BPF_COMPILE_FLAGS) -c $< -o $@

wake.bpf.o: plugins/wake-bpf/wake.bpf.c plugins/wake-bpf/tasks.bpf.h \
		src/sdk/ring_layout.h src/sdk/reducer.h \
		src/sdk/reducer_state.h $(BPF_INPUTS)
	$(COMPILE_BPF)

stack_cache.bpf.o: plugins/hotspots/stack_cache.bpf.c plugins/hotspots/stack_cache_layout.h \
		src/sdk/mix.h $(BPF_INPUTS)
	$(COMPILE_BPF)

# Marked as a system header, since its warnings are bpftool's.
%.skel.h: %.bpf.o
	$(AM_V_GEN){ echo '#pragma GCC system_header' && \
		$(BPFTOOL) gen skeleton --use-loader $< name $*_program; } >$@.new && mv $@.new $@

# Plugins are opened by their own names, so libtool's files would only be litter.
install-data-hook:
	rm -f $(DESTDIR)$(moduledir)/*.la

install-exec-hook:
	rm -f $(DESTDIR)$(pkglibdir)/*.la

uninstall-local:
	rm -f $(patsubst %.la,$(DESTDIR)$(moduledir)/%.so,$(notdir $(module_LTLIBRARIES)))
	rm -f $(patsubst plugins/%.la,$(DESTDIR)$(pkglibdir)/%.so,$(pkglib_LTLIBRARIES))

if WITH_SYMBOLS
pkglib_LTLIBRARIES += plugins/hotspots.la
plugins_hotspots_la_SOURCES = \
	plugins/hotspots/binaries.c \
	plugins/hotspots/binaries.h \
	plugins/hotspots/events.c \
	plugins/hotspots/events.h \
	plugins/hotspots/hotspots.h \
	plugins/hotspots/plugin.c \
	plugins/hotspots/sampling.c \
	plugins/hotspots/spaces.c \
	plugins/hotspots/spaces.h \
	plugins/hotspots/stack_cache.h \
	plugins/hotspots/stack_cache_layout.h \
	plugins/hotspots/stacks.c \
	plugins/hotspots/stacks.h \
	plugins/hotspots/storm.c \
	plugins/hotspots/storm.h \
	plugins/hotspots/unwind.c \
	plugins/hotspots/unwind.h \
	plugins/hotspots/wake_stacks.c
plugins_hotspots_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_hotspots_la_LIBADD = src/libbuildid.la src/libtracepoints.la src/libsdk.la
if WITH_BPF
plugins_hotspots_la_SOURCES += plugins/hotspots/stack_cache.c
BUILT_SOURCES += stack_cache.skel.h
endif
endif
