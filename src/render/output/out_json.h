/* The one JSON object of a command, written as it is made. */
#ifndef RENDER_OUTPUT_OUT_JSON_H
#define RENDER_OUTPUT_OUT_JSON_H

#include <stdbool.h>

#include "render/output/output.h"

struct emitter;

/* Open the object, with its "schema". If memory runs out at any point,
 * out->failed is set and the calls do nothing, so callers check nothing. Items
 * of top-level arrays are printed one by one: long ones cost no memory. */
struct emitter *emit_begin(struct output *out);

/* Close the object, and free the emitter. */
void emit_end(struct emitter *json);

/* key is a string that outlives the emitter, or NULL inside an array. */
void emit_object(struct emitter *json, const char *key);
void emit_array(struct emitter *json, const char *key);
void emit_close(struct emitter *json);

/* NULL, NAN and the infinities become null. */
void emit_string(struct emitter *json, const char *key, const char *text);
void emit_number(struct emitter *json, const char *key, double value);
void emit_bool(struct emitter *json, const char *key, bool value);

#endif
