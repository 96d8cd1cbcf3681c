// SPDX-License-Identifier: GPL-2.0-only
/* RAPL energy straight from the registers, on Intel and AMD. */
#include "sdk/rapl.h"
#include "sdk/refuse.h"
#include "sdk/x86.h"

#include <errno.h>

#define WRAP (1ULL << 32)
#define FIXED_DRAM_UNIT (1.0 / 65536)

static const struct vendor_registers {
	uint32_t units, energy[PP_RAPL_DOMAINS];
} registers[] = {
	[PP_VENDOR_INTEL] = { 0x606, { 0x611, 0x639, 0x641, 0x619, 0x64d } },
	[PP_VENDOR_AMD] = { 0xc0010299,
			    { [PP_RAPL_PACKAGE] = 0xc001029b, [PP_RAPL_CORE] = 0xc001029a } },
};

struct rapl_msr {
	struct pp_x86 cpu;
	struct pp_msr_files files;
	struct pp_rapl_meters meters;
};

/* 0 where the unit is not known: a wrong one is worse than no figure. */
static double joules_per_count(unsigned int quirks, enum pp_rapl_domain domain, uint64_t units)
{
	double power_of_two = (double)(1U << (units >> 8 & 0x1f));

	if (domain == PP_RAPL_DRAM && (quirks & PP_X86_DRAM_FIXED_UNIT))
		return FIXED_DRAM_UNIT;
	if (domain == PP_RAPL_PSYS && (quirks & PP_X86_PSYS_JOULES))
		return 1;
	if (domain == PP_RAPL_PSYS && (quirks & PP_X86_PSYS_UNKNOWN_UNIT))
		return 0;
	return quirks & PP_X86_UNIT_MICROJOULES ? power_of_two * 1e-6 : 1 / power_of_two;
}

static void add_register(struct rapl_msr *self, struct pp_rapl_meter meter, int cpu, uint64_t units)
{
	uint32_t address = registers[self->cpu.vendor].energy[meter.domain];
	uint64_t value;

	meter.wrap = WRAP;
	meter.joules_per_count = joules_per_count(self->cpu.quirks, meter.domain, units);
	/* The kernel's test for a domain that is not there: the read fails, or gives 0. */
	if (address && meter.joules_per_count > 0 &&
	    !pp_msr_read(&self->files, cpu, address, &value) && value % WRAP)
		pp_rapl_add_part(&self->meters, meter,
				 pp_register_of_msr(&self->files, cpu, address));
}

static void add_registers(struct rapl_msr *self, const struct pp_cpus *online, uint64_t units)
{
	bool is_amd = self->cpu.vendor == PP_VENDOR_AMD,
	     per_die = self->cpu.quirks & PP_X86_RAPL_PER_DIE;
	struct pp_cpus seen = { 0 };

	pp_for_each_cpu(cpu, online) {
		int package = pp_package_of(cpu), die = per_die ? pp_topology_id(cpu, "die_id") : 0;
		/* Cascade Lake-AP, the one part with a counter per die, has two of them. */
		int place = 2 * package + (die > 0 && die % 2);

		for (int domain = 0; !pp_cpus_has(&seen, place) && domain < PP_RAPL_DOMAINS;
		     domain++)
			if (!(is_amd && domain == PP_RAPL_CORE) &&
			    !(seen.end && domain == PP_RAPL_PSYS))
				add_register(self,
					     (struct pp_rapl_meter){ .domain = domain,
								     .package = package },
					     cpu, units);
		pp_cpus_add(&seen, place);
		/* AMD counts each core on its own, and its threads share the register. */
		if (is_amd && pp_leads_core(cpu))
			add_register(
				self,
				(struct pp_rapl_meter){ PP_RAPL_CORE, package, .per_core = true },
				cpu, units);
	}
}

static int probe(struct pp_host *host)
{
	struct rapl_msr *self = host->state;
	struct pp_cpus online;
	uint64_t units;
	int error;

	self->cpu = pp_x86_identify();
	if (!self->cpu.vendor || (self->cpu.quirks & PP_X86_NO_RAPL))
		return host->refuse(host, "this processor has no RAPL registers", NULL);
	pp_cpus_online(&online);
	error = pp_msr_read(&self->files, pp_cpus_next(&online, 0),
			    registers[self->cpu.vendor].units, &units);
	if (error && error != -EIO)
		return pp_refuse_msr(host, -error);
	if (units)
		add_registers(self, &online, units);
	if (!self->meters.count)
		return host->refuse(
			host,
			"the RAPL registers are missing or read as 0, as in a virtual machine",
			NULL);
	pp_rapl_offer(&self->meters, host);
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	pp_rapl_sample(&((struct rapl_msr *)host->state)->meters, host, moment);
}

static void stop(struct pp_host *host)
{
	struct rapl_msr *self = host->state;

	pp_rapl_release(&self->meters);
	pp_msr_close(&self->files);
}

PP_PLUGIN(.name = "rapl-msr", .provides = "energy", .types = PP_COLLECT_ANY, .priority = 110,
	  .state_size = sizeof(struct rapl_msr), .probe = probe, .sample = sample, .stop = stop);
