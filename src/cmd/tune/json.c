#include "config.h"

#include "cmd/tune/answer.h"

#include "render/output/out_json.h"

static void put_settings(struct out_json *json, const struct policy *today,
			 const struct policy *new)
{
	const struct setting *setting;
	char value[POLICY_TEXT_MAX + 1];

	out_json_object(json, "settings");
	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (policy_changes(today, new, setting))
			out_json_string(json, setting->name,
					policy_get(new, setting, value));
	out_json_close(json);
}

static void put_rejections(struct out_json *json, const struct tuning *tuning)
{
	static const char *const causes[] = {
		[REJECTED_NO_GAIN] = "no_gain",
		[REJECTED_BOUND] = "bound",
		[REJECTED_STRANDS_JOBS] = "never_started",
	};

	out_json_array(json, "rejected");
	for (size_t i = 0; i < tuning->rejection_count; i++) {
		const struct rejection *rejection = &tuning->rejections[i];

		out_json_object(json, NULL);
		put_settings(json, &tuning->pair[0].rules.policy,
			     &tuning->search.variants[rejection->variant]
				      .rules.policy);
		out_json_string(json, "cause", causes[rejection->cause]);
		out_json_string(json, "figure", aim_names[rejection->aim]);
		out_json_close(json);
	}
	out_json_close(json);
}

static void put_tried(struct out_json *json, const struct tuning *tuning)
{
	const struct simulation *tried = &tuning->search.simulation;
	struct quantity headlines[HEADLINES_MAX];

	simulation_headlines(tried, headlines);
	out_json_array(json, "tried");
	for (size_t v = 0;
	     tuning_has_searched(tuning) && v < tried->variant_count; v++) {
		out_json_object(json, NULL);
		put_settings(json, &tuning->pair[0].rules.policy,
			     &tried->variants[v].rules.policy);
		out_json_bool(json, "keeps_bounds",
			      search_keeps_bounds(&tuning->search, v));
		for (const struct quantity *of = headlines; of->key; of++)
			out_json_number(
				json, of->key,
				simulation_estimate(tried, v, of->index).mean);
		out_json_close(json);
	}
	out_json_close(json);
}

void tuning_json(struct output *out, const struct tuning *tuning)
{
	static const char *const outcomes[] = {
		[OUTCOME_IMPROVED] = "improved",
		[OUTCOME_NO_QUEUE] = "no_queue",
		[OUTCOME_NO_NEED] = "no_need",
		[OUTCOME_NO_FIGURE] = "no_figure",
		[OUTCOME_TOO_SHORT] = "too_short",
		[OUTCOME_NONE_FOUND] = "none_found",
		[OUTCOME_REJECTED] = "rejected",
		[OUTCOME_TOO_QUIET] = "too_quiet",
	};
	const struct policy *today = &tuning->pair[0].rules.policy;
	size_t after = tuning_after(tuning);
	const struct policy *new = &tuning->pair[after].rules.policy;
	struct out_json *json = out_json_begin(out);
	PROSE(summary);

	tuning_say_outcome(&summary, tuning);
	tuning_say_outweighed(&summary, tuning);
	out_json_bool(json, "improved", after);
	out_json_string(json, "outcome", outcomes[tuning->outcome]);
	out_json_string(json, "summary", summary.text);
	out_json_string(json, "goal", aim_names[tuning->aims.goal]);
	out_json_object(json, "bounds");
	for (int aim = 0; aim < AIM_COUNT; aim++)
		out_json_number(json, aim_names[aim], tuning->aims.bounds[aim]);
	out_json_close(json);
	put_settings(json, today, new);
	out_json_bool(json, "swap_plugin", new->plugin != today->plugin);
	out_json_number(json, "judged_from_secs",
			tuning->judged.variation.part_from);
	simulation_json_policy(json, "before", &tuning->judged, 0);
	simulation_json_policy(json, "after", &tuning->judged, after);
	put_rejections(json, tuning);
	simulation_json_input(json, tuning_is_of_log(tuning) ? &tuning->whole
							     : &tuning->judged);
	put_tried(json, tuning);
	out_json_end(json);
}
