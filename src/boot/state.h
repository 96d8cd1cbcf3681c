/* SPDX-License-Identifier: GPL-2.0-only */
/* What a boot collection keeps from one boot to the next, in a folder that only root can change. */
#ifndef BOOT_STATE_H
#define BOOT_STATE_H

#include "boot/files.h"

#define BOOT_FOLDER "/etc/powerprof-boot"
#define ANDROID_BOOT_FOLDER "/data/local/powerprof-boot"

#define BOOT_HOOK "hook"	   /* the script that the init system runs */
#define BOOT_ARMED "armed"	   /* a note, without which the hook does nothing */
#define BOOT_OUTCOME "outcome"	   /* a note of what happened */
#define BOOT_COLLECTOR "collector" /* a copy of the target bundle */
#define BOOT_MEMORY "memory"	   /* an empty folder to mount on */

struct note {
	char *text;   /* NULL if there is no such note */
	char *result; /* NULL for none */
	bool of_this_boot;
};

bool is_android(void);
/* The folder itself for "". The caller frees it. */
char *boot_path(const char *name);

struct note note_read(const char *name);
void note_release(struct note *note);
/* These return 0, or an errno. */
int note_write(const char *name, const char *text, const char *result, enum durability durability);
int note_remove(const char *name);

/* These know of the places in memory that stand in while the folder is read-only. */
struct note outcome_read(void);
void outcome_write(const char *text, const char *result);
void outcome_remove(void);

/* Makes this process the running collector, until it ends. Returns 0, or an errno. */
int collector_register(void);
/* 0 if none runs. */
pid_t collector_pid(void);

/* The folder of the last boot's result, or NULL. The caller frees it. */
char *boot_last_result(void);

#endif
