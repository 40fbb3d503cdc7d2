#include "config.h"

#include "cli/command.h"
#include "cli/load.h"
#include "cmd/replay/answer.h"
#include "fit/replay.h"

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct loaded loaded;
	struct replay *replay = NULL;
	int status = -1;

	if (!load(&loaded, args, LOAD_AS_FACTS, err) &&
	    (replay = replay_create(loaded.fit, err))) {
		replay_render(out, replay);
		status = replay->fit->verdict == VERDICT_MISMATCH ? STATUS_FOUND
								  : STATUS_FINE;
	}
	replay_destroy(replay);
	load_release(&loaded);
	return status;
}

const struct command command_replay = {
	.name = "replay",
	.summary = "Do these numbers follow from this tree?",
	.synopsis = "[INPUT...] [OPTION...]",
	.examples = "sticket replay sshare.txt sprio.txt\n"
		    "sticket replay snapshot/ --set Algorithm=classic\n",
	.run = run,
};
