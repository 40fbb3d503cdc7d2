/* A hash table from small keys of one size to numbers. */
#ifndef SIM_WORK_KEYMAP_H
#define SIM_WORK_KEYMAP_H

#include <stddef.h>
#include <stdint.h>

/* Start from { .key_size = sizeof(key) }. Keys are compared as bytes, so they
 * must have no padding. */
struct keymap {
	size_t key_size;
	unsigned char *keys;
	int *values;
	size_t count, room;
};

#define KEYMAP_NEW (-2)

void keymap_release(struct keymap *map);

/* The key's number, valid until the next call: KEYMAP_NEW the first time, for
 * the caller to replace. NULL when memory runs out. */
int *keymap_slot(struct keymap *map, const void *key);

/* Fold bytes into a hash. It is the same on all little-endian machines. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
