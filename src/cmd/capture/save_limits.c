/* Limits and their use, as scontrol -o show assoc_mgr would print them. */
#include "config.h"

#include "cmd/capture/save.h"

#include <math.h>

#include "core/limits/limits.h"

/* A limit's values and use, leaving out each TRES that has neither. */
static void save_kind(FILE *out, const struct model *model,
		      const struct limit_owner *owner, enum limit_kind kind,
		      const struct limit_uses *uses)
{
	const struct limit_type *type = &limit_types[kind];
	int end = type->of_tres ? (int)model->tres_count : 0;
	bool begun = false;

	for (int tres = type->of_tres ? 0 : -1; tres < end; tres++) {
		double allowed = limit_get(owner, kind, tres);
		double used = limit_use_get(uses, type->measure, tres);

		/* The use of GrpJobs is the sign that use is known. */
		if (isnan(allowed) && used == 0 &&
		    !(uses && kind == LIMIT_GRP_JOBS))
			continue;
		if (begun)
			fputc(',', out);
		else
			fprintf(out, " %s=", type->name);
		begun = true;
		if (tres >= 0)
			fprintf(out, "%s=", model->tres_names[tres]);
		fprintf(out, isnan(allowed) ? "N" : "%.17g", allowed);
		if (uses)
			fprintf(out, "(%.15g)", used);
	}
}

static void save_blocks(FILE *out, const struct model *model,
			const struct limit_owner *qos, enum limit_scope scope)
{
	bool of_users = scope == SCOPE_USER;
	const struct limit_uses *uses = of_users ? qos->users : qos->accounts;

	fputs(of_users ? " User Limits=" : " Account Limits=", out);
	for (size_t i = 0;
	     i < (of_users ? qos->user_count : qos->account_count); i++) {
		fprintf(out, " %s%s={", uses[i].name, of_users ? "(0)" : "");
		for (int kind = 0; kind < LIMIT_KIND_COUNT; kind++)
			if (limit_types[kind].scope == scope)
				save_kind(out, model, qos,
					  (enum limit_kind)kind, &uses[i]);
		fputc('}', out);
	}
}

static void save_owner(FILE *out, const struct snapshot *snapshot,
		       const struct limit_owner *owner)
{
	const struct limit_owner *owners = snapshot->limits->owners;

	if (owner->kind == OWNER_QOS)
		fprintf(out, "QOS=%s(0)%s", owner->name,
			owner->uses_left_out ? " UsesLeftOut=yes" : "");
	else
		fprintf(out,
			"ClusterName=cluster Account=%s UserName=%s "
			"Partition=%s",
			owner->name, owner->user ? owner->user : "",
			owner->partition ? owner->partition : "");
	if (!owner->user && owner->parent >= 0)
		fprintf(out, " ParentAccount=%s(0)",
			owners[owner->parent].name);
	save_text_pair(out, "AllowedQOS", owner->qos_names);
	save_text_pair(out, "DefaultQOS", owner->default_qos);
	for (int kind = 0; kind < LIMIT_KIND_COUNT; kind++)
		if (limit_types[kind].owners & 1U << owner->kind)
			save_kind(out, snapshot->model, owner,
				  (enum limit_kind)kind,
				  owner->has_use && limit_types[kind].scope ==
							    SCOPE_GROUP
					  ? &owner->use
					  : NULL);
	if (owner->kind == OWNER_QOS) {
		save_blocks(out, snapshot->model, owner, SCOPE_ACCOUNT);
		save_blocks(out, snapshot->model, owner, SCOPE_USER);
	}
	fputc('\n', out);
}

int save_limits(FILE *out, const struct snapshot *snapshot)
{
	const struct limits *limits = snapshot->limits;

	if (!limits)
		return 0;
	fputs("Current Association Manager state\n", out);
	for (int kind = OWNER_ASSOC; kind <= OWNER_QOS; kind++)
		for (size_t i = 0; i < limits->owner_count; i++)
			if ((int)limits->owners[i].kind == kind)
				save_owner(out, snapshot, &limits->owners[i]);
	return 0;
}
