/* Numbers for keys, in one of libc's search trees. */
#ifndef SIM_WORK_KEY_INDEX_H
#define SIM_WORK_KEY_INDEX_H

#include <stddef.h>

/* A zeroed struct is empty. */
struct key_index {
	void *tree;
};

#define KEY_IS_NEW (-2)

/* Where the number of a key is kept. The first time it is KEY_IS_NEW, for the
 * caller to replace. Keys are copied and compared as bytes, so they must have
 * no padding. NULL when memory runs out. */
int *key_index_slot(struct key_index *index, const void *bytes, size_t size);

void key_index_release(struct key_index *index);

#endif
