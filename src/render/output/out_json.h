/* The one JSON object of a command, written as it is made. */
#ifndef RENDER_OUTPUT_OUT_JSON_H
#define RENDER_OUTPUT_OUT_JSON_H

#include <stdbool.h>

#include "render/output/output.h"

struct out_json;

/* Open the object, with its "schema". If memory runs out at any point,
 * out->failed is set and the calls do nothing, so callers check nothing. Items
 * of top-level arrays are printed one by one: long ones cost no memory. */
struct out_json *out_json_begin(struct output *out);

/* Close the object, and free the writer. */
void out_json_end(struct out_json *json);

/* key is a string that outlives the writer, or NULL inside an array. */
void out_json_object(struct out_json *json, const char *key);
void out_json_array(struct out_json *json, const char *key);
void out_json_close(struct out_json *json);

/* NULL, NAN and the infinities become null. */
void out_json_string(struct out_json *json, const char *key, const char *text);
void out_json_number(struct out_json *json, const char *key, double value);
void out_json_bool(struct out_json *json, const char *key, bool value);

#endif
