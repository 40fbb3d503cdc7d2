#include "config.h"

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cmd/whatif/ask.h"

static const struct option_spec options[] = {
	CHANGE_OPTIONS,
	{ "solve", 0, "NAME",
	  "find the shares that NAME needs to pass another" },
	{ "pass", 0, "NAME", "that other account or user" },
	{ "partition", 'p', "NAME",
	  "solve for this partition, under FairShareBy" },
	{ 0 },
};

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct asked_whatif asked = { 0 };
	struct loaded loaded;
	int result;

	if (!args_get(args, "solve") &&
	    (args_get(args, "pass") || args_get(args, "partition")))
		return diag_fail(err, "--pass and --partition go with --solve");
	result = load(&loaded, args, LOAD_AS_CHANGES, err);
	if (result == 0)
		result = ask_whatif(&asked, &loaded, args, err);
	if (result == 0)
		whatif_render(out, &asked.answer);
	ask_whatif_release(&asked);
	load_release(&loaded);
	return result;
}

const struct command command_whatif = {
	.name = "whatif",
	.summary = "Who moves, if I change this?",
	.synopsis = "[INPUT...] [CHANGE...] [--solve NAME --pass NAME]",
	.examples =
		"sticket whatif --set Algorithm=spread\n"
		"sticket whatif sshare.txt --shares physics=200 --usage "
		"alice=0\n"
		"sticket whatif --add-user geo/ana,shares=10 --add-job "
		"geo/ana\n"
		"sticket whatif --charge alice,partition=gpu,gpus=8,time=2-0\n"
		"sticket whatif snapshot/ --scenario ticket-4711.scenario\n"
		"sticket whatif --limit normal:MaxTRESPU=gres/gpu=16\n"
		"sticket whatif --solve geo --pass mat\n",
	.options = options,
	.run = run,
};
