#include "config.h"

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cmd/forecast/ask.h"

static const struct option_spec options[] = {
	FORECAST_OPTIONS,
	CHANGE_OPTIONS,
	{ 0 },
};

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct asked_forecast asked = { 0 };
	struct loaded loaded;
	int result;

	if (!args_get(args, "user"))
		return diag_fail(err, "forecast needs --user NAME");
	result = load(&loaded, args, LOAD_AS_CHANGES, err);
	if (result == 0)
		result = ask_forecast(&asked, &loaded, args, err);
	if (result == 0)
		forecast_render(out, &asked.answer);
	ask_forecast_release(&asked);
	load_release(&loaded);
	return result;
}

const struct command command_forecast = {
	.name = "forecast",
	.summary = "When do I recover?",
	.synopsis = "[INPUT...] --user NAME [--target FACTOR] [--pass NAME]",
	.examples = "sticket forecast --user alice --target 0.5\n"
		    "sticket forecast sshare.txt --user geo/ana --pass bob\n"
		    "sticket forecast --user alice --rate alice=64 --days 90\n"
		    "sticket forecast --user alice --charge "
		    "alice,cpus=512,time=1-0\n",
	.options = options,
	.run = run,
};
