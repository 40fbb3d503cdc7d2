#include "config.h"

#include "cmd/tune/policy_file.h"

#include <stdlib.h>

#include "core/policy_text.h"
#include "render/output/file.h"
#include "render/output/prose.h"

static bool changes_slurm_conf(const struct policy *today,
			       const struct policy *new)
{
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == IN_SLURM_CONF &&
		    policy_changes(today, new, setting))
			return true;
	return false;
}

/* The weights that the search sets against each other all go with a change, as
 * a policy that states one weight leaves the others at 0. */
static void add_slurm_conf(struct prose *text, const struct policy *today,
			   const struct policy *new)
{
	const struct setting *setting;
	char value[POLICY_TEXT_MAX + 1];

	prose_add(text,
		  "\n# For slurm.conf. Move these lines there, in place of "
		  "those that it has.\n");
	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == IN_SLURM_CONF &&
		    (policy_changes(today, new, setting) ||
		     setting == setting_of_weight(TERM_FAIRSHARE) ||
		     setting == setting_of_weight(TERM_AGE) ||
		     setting == setting_of_weight(TERM_JOB_SIZE)) &&
		    policy_get(new, setting, value))
			prose_add(text, "%s=%s\n", setting->name,
				  value[0] ? value : "\"\"");
}

int tuning_write_policy(const struct tuning *tuning, const char *path,
			struct diag *err)
{
	const struct policy *today = &tuning->pair[0].rules.policy;
	const struct policy *new =
		&tuning->pair[tuning_after(tuning)].rules.policy;
	char *ticket_conf = policy_file_text(new);
	PROSE(text);

	if (!ticket_conf)
		return diag_no_memory(err);
	prose_add(
		&text,
		tuning_after(tuning)
			? "# The policy that 'sticket tune --goal %s' chose.\n"
			: "# Today's policy: 'sticket tune --goal %s' found no "
			  "better one.\n",
		aim_names[tuning->aims.goal]);
	prose_add(
		&text,
		"\n# For ticket.conf, under PriorityType=priority/ticket.\n%s",
		ticket_conf);
	free(ticket_conf);
	if (changes_slurm_conf(today, new))
		add_slurm_conf(&text, today, new);
	return prose_failed() ? diag_no_memory(err)
			      : file_replace(path, text.text, text.length, err);
}
