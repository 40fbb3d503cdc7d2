#include "config.h"

#include "cmd/limits/answer.h"

#include "render/output/limit_words.h"
#include "render/output/out_json.h"

static void write_limit(struct out_json *json, const struct allowance *a,
			const struct limit_fill *fill)
{
	struct run_out out = allowance_run_out(a, fill);

	out_json_object(json, NULL);
	limit_json(json, a->waits, &fill->limit);
	out_json_string(json, "user", fill->user);
	out_json_string(json, "account", fill->account);
	out_json_number(json, "waiting", (double)fill->waiting);
	out_json_number(json, "rate", out.rate);
	out_json_number(json, "runs_out", out.time);
	out_json_close(json);
}

static void write_price(struct out_json *json, const struct model *model,
			const struct price *price)
{
	out_json_object(json, NULL);
	out_json_string(json, "partition",
			model->partitions[price->partition].name);
	out_json_string(json, "tres", model->tres_names[price->tres]);
	out_json_number(json, "billing", price->billing);
	out_json_close(json);
}

static void write_member(struct out_json *json, const struct member *member)
{
	out_json_object(json, NULL);
	out_json_string(json, "user", member->user);
	out_json_string(json, "account", member->account);
	out_json_number(json, "running", member->running);
	out_json_number(json, "gpus", member->gpus);
	out_json_number(json, "cpus", member->cpus);
	out_json_array(json, "gpu_kinds");
	for (size_t i = 0; i < member->kind_count; i++) {
		const struct gpus_held *held = &member->kinds[i];

		out_json_object(json, NULL);
		out_json_string(json, "type",
				held->is_type ? held->kind : NULL);
		out_json_string(json, "partition",
				held->is_type ? NULL : held->kind);
		out_json_number(json, "gpus", held->count);
		out_json_close(json);
	}
	out_json_close(json);
	out_json_number(json, "waiting", member->waiting);
	out_json_number(json, "waiting_gpus", member->waiting_gpus);
	out_json_number(json, "never", member->never);
	out_json_object(json, "causes");
	for (int cause = CAUSE_PRIORITY; cause < CAUSE_COUNT; cause++)
		if (member->by_cause[cause] > 0)
			out_json_number(json,
					wait_cause_name((enum wait_cause)cause),
					member->by_cause[cause]);
	out_json_close(json);
	out_json_close(json);
}

void allowance_json(struct output *out, const struct allowance *a)
{
	struct out_json *json = out_json_begin(out);

	PROSE(lead);
	allowance_word_lead(&lead, a);
	out_json_string(json, "summary", lead.text);
	out_json_string(json, "user", a->query.user);
	out_json_string(json, "account", a->query.account);
	out_json_array(json, "limits");
	for (size_t i = 0; i < a->fills.count; i++)
		write_limit(json, a, &a->fills.items[i]);
	out_json_close(json);
	out_json_array(json, "prices");
	for (size_t i = 0; i < a->price_count; i++)
		write_price(json, a->waits->model, &a->prices[i]);
	out_json_close(json);
	out_json_array(json, "members");
	for (size_t i = 0; i < a->member_count; i++)
		write_member(json, &a->members[i]);
	out_json_close(json);
	out_json_array(json, "notes");
	allowance_notes(&(struct notes){ out, json }, a);
	out_json_close(json);
	out_json_end(json);
}
