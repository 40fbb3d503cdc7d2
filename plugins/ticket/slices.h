/* The middle of a pass: going through the roster, a slice for each hold of the
 * job lock. Both need the draft's view, and are called with no lock held. */
#ifndef TICKET_SLICES_H
#define TICKET_SLICES_H

#include "pass.h"

/* Rank the view's tree. */
void slices_rank(struct pass *pass);

/* Fill the draft's sheet, lifts included. -1 when memory runs out. */
int slices_score(struct pass *pass);

#endif
