/* The database keeps the names of partitions and QOS in lower case, slurm.conf
 * as they were typed, and Slurm matches the two without regard to case. Here
 * each reference gets the spelling of what it refers to. */
#include "config.h"

#include "read/draft/cluster.h"

#include <ctype.h>
#include <string.h>

#include "core/limits/limits.h"
#include "core/limits/rules.h"

struct spellings {
	struct model *model;
	struct name_table known; /* by kind, as spelt and in lower case */
	bool failed;
};

static const char *in_lower_case(struct spellings *s, const char *name)
{
	char lower[LIMIT_NAME_BYTES + 1];
	size_t length = 0;

	for (; name[length] && length < LIMIT_NAME_BYTES; length++)
		lower[length] = (char)tolower((unsigned char)name[length]);
	name = pool_name(s->model->pool, lower, length);
	s->failed |= !name;
	return name ? name : "";
}

static const char *name_of(const struct model *model, unsigned kind, size_t i)
{
	return kind == CUT_QOS ? model->qoses[i].name
			       : model->partitions[i].name;
}

static void learn_name(struct spellings *s, unsigned kind, const char *name,
		       size_t index)
{
	int *place = names_place(&s->known, (int)kind, name, strlen(name));

	s->failed |= !place;
	if (place && *place < 0)
		*place = (int)index;
}

/* Of two partitions that differ only in case, each keeps its own spelling. */
static void learn(struct spellings *s, unsigned kind, size_t count)
{
	for (size_t i = 0; i < count; i++)
		learn_name(s, kind, name_of(s->model, kind, i), i);
	for (size_t i = 0; i < count; i++)
		learn_name(s, kind,
			   in_lower_case(s, name_of(s->model, kind, i)), i);
}

static void respell(struct spellings *s, unsigned kind, const char **name)
{
	int index;

	if (!*name)
		return;
	index = names_find(&s->known, (int)kind, *name, strlen(*name));
	if (index < 0)
		index = names_find(&s->known, (int)kind,
				   in_lower_case(s, *name), strlen(*name));
	if (index >= 0)
		*name = name_of(s->model, kind, (size_t)index);
}

int spelling_unify(struct draft *draft, struct diag *err)
{
	struct model *model = draft->model;
	struct limits *limits = draft->snapshot->limits;
	struct spellings s = { model };

	learn(&s, CUT_PARTITION, model->partition_count);
	learn(&s, CUT_QOS, model->qos_count);
	for (size_t i = 0; i < model->assoc_count; i++)
		respell(&s, CUT_PARTITION, &model->assocs[i].partition);
	for (size_t i = 0; limits && i < limits->owner_count; i++)
		respell(&s, CUT_PARTITION, &limits->owners[i].partition);
	for (size_t i = 0; i < model->partition_count; i++) {
		struct partition_rules *rules =
			draft_writable(model->partitions[i].rules);

		if (rules)
			respell(&s, CUT_QOS, &rules->qos);
	}
	names_release(&s.known);
	return s.failed ? diag_no_memory(err) : 0;
}
