#include "config.h"

#include "render/output/opening.h"

void opening_release(struct opening *opening)
{
	prose_release(&opening->lead);
	prose_release(&opening->reasons);
}

struct prose *opening_next(struct opening *opening)
{
	if (opening->room == 0)
		return &opening->reasons;
	opening->room--;
	return &opening->lead;
}

void opening_print(struct output *out, const struct opening *opening)
{
	output_paragraph(out, "%s", opening->lead.text);
	if (opening->reasons.length)
		output_paragraph(out, "%s", opening->reasons.text);
}
