#include "config.h"

#include "read/text/unpack.h"

#include <stdlib.h>
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct unpack {
	const struct spool *spool;
	uint64_t offset; /* in the spool */
	uint64_t given;
	bool gzip;
	bool in_member; /* gzip files can be joined end to end */
	z_stream stream;
	unsigned char packed[1 << 15];
};

struct unpack *unpack_create(const struct spool *spool)
{
	struct unpack *unpack = calloc(1, sizeof(*unpack));

	if (!unpack)
		return NULL;
	unpack->spool = spool;
	unpack->gzip = spool_read(spool, 0, unpack->packed, 2, NULL) == 2 &&
		       unpack->packed[0] == 0x1f && unpack->packed[1] == 0x8b;
	if (unpack->gzip &&
	    inflateInit2(&unpack->stream, GZIP_WINDOW_BITS) != Z_OK) {
		free(unpack);
		return NULL;
	}
	return unpack;
}

void unpack_destroy(struct unpack *unpack)
{
	if (unpack && unpack->gzip)
		inflateEnd(&unpack->stream);
	free(unpack);
}

bool unpack_is_gzip(const struct unpack *unpack)
{
	return unpack->gzip;
}

void unpack_rewind(struct unpack *unpack)
{
	unpack->offset = unpack->given = 0;
	unpack->in_member = false;
	unpack->stream.avail_in = 0;
}

static ssize_t read_stored(struct unpack *unpack, void *buffer, size_t size,
			   struct diag *err)
{
	ssize_t got =
		spool_read(unpack->spool, unpack->offset, buffer, size, err);

	if (got > 0)
		unpack->offset += (uint64_t)got;
	return got;
}

static ssize_t read_gzip(struct unpack *unpack, void *buffer, size_t size,
			 struct diag *err)
{
	z_stream *stream = &unpack->stream;

	stream->next_out = buffer;
	stream->avail_out = (uInt)size;
	while (stream->avail_out) {
		int status;

		if (!stream->avail_in) {
			ssize_t got = read_stored(unpack, unpack->packed,
						  sizeof(unpack->packed), err);

			if (got < 0)
				return -1;
			if (!got && !unpack->in_member)
				break;
			stream->next_in = unpack->packed;
			stream->avail_in = (uInt)got;
		}
		if (!unpack->in_member)
			inflateReset(stream);
		status = inflate(stream, Z_NO_FLUSH);
		if (status != Z_OK && status != Z_STREAM_END)
			return diag_fail(err, "the gzip data is %s",
					 status == Z_BUF_ERROR ? "cut short"
							       : "damaged");
		unpack->in_member = status == Z_OK;
	}
	return (ssize_t)(size - stream->avail_out);
}

ssize_t unpack_read(struct unpack *unpack, void *buffer, size_t size,
		    struct diag *err)
{
	ssize_t got = unpack->gzip ? read_gzip(unpack, buffer, size, err)
				   : read_stored(unpack, buffer, size, err);

	if (got < 0)
		return -1;
	unpack->given += (uint64_t)got;
	return spool_check_size(unpack->given, err) < 0 ? -1 : got;
}
