#include "io/deflate.h"

#include "base/error.h"
#include "base/settings.h"
#include "base/threads.h"
#include <endian.h>
#include <isa-l/igzip_lib.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { STRIP_BYTES = 256 << 10, HEADER_BYTES = 2, CHECKSUM_BYTES = 4 };

typedef struct Run {
  Deflation job;
  int strips;
  atomic_int next;
  pthread_mutex_t lock; // Guards the rest.
  pthread_cond_t advanced;
  int written;
  bool failed;
  u32 checksum;
} Run;

// One thread's memory, used for all its strips.
typedef struct Workspace {
  struct isal_zstream stream;
  u8 tables[ISAL_DEF_LVL1_LARGE];
  u8 buffers[];
} Workspace;

int strip_rows(i64 row_bytes) { return (int)MAX(1, STRIP_BYTES / row_bytes); }

// These two take and update the room at `out`. A piece that is not the last ends on a whole byte.
static bool deflate_by_isal(Workspace *work, u8 *in, u32 bytes, bool last, u8 *out, u32 *room) {
  struct isal_zstream *stream = &work->stream;
  isal_deflate_stateless_init(stream);
  stream->level = 1;
  stream->level_buf = work->tables;
  stream->level_buf_size = sizeof work->tables;
  stream->flush = last ? NO_FLUSH : FULL_FLUSH;
  stream->end_of_stream = last;
  stream->next_in = in;
  stream->avail_in = bytes;
  stream->next_out = out;
  stream->avail_out = *room;
  int status = isal_deflate_stateless(stream);
  *room = stream->total_out;
  return status == COMP_OK || fail("ISA-L cannot compress (status %d)", status);
}

static bool deflate_by_zlib(int level, u8 *in, u32 bytes, bool last, u8 *out, u32 *room) {
  z_stream stream = {.next_in = in, .avail_in = bytes, .next_out = out, .avail_out = *room};
  int status = deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_FILTERED);
  if (status == Z_OK)
    status = deflate(&stream, last ? Z_FINISH : Z_FULL_FLUSH);
  *room = stream.total_out;
  deflateEnd(&stream);
  return status == (last ? Z_STREAM_END : Z_OK) || fail("zlib cannot compress: %s", zError(status));
}

typedef struct Strip {
  int index;
  bool first, last; // Of its zlib stream.
  u32 raw_bytes, checksum, bytes;
  u8 *data; // With room for the header before it and the checksum after it.
} Strip;

static bool deflate_strip(Workspace *work, int level, u8 *raw, Strip *strip) {
  u32 bytes = strip->raw_bytes;
  strip->checksum = isal_adler32(1, raw, bytes);
  return level == 1 ? deflate_by_isal(work, raw, bytes, strip->last, strip->data, &strip->bytes)
                    : deflate_by_zlib(level, raw, bytes, strip->last, strip->data, &strip->bytes);
}

static bool write_strip(Run *run, Strip strip) {
  run->checksum = strip.first ? strip.checksum
                              : adler32_combine(run->checksum, strip.checksum, strip.raw_bytes);
  if (strip.last) {
    u32 stored = htobe32(run->checksum);
    memcpy(strip.data + strip.bytes, &stored, CHECKSUM_BYTES);
    strip.bytes += CHECKSUM_BYTES;
  }
  if (strip.first) {
    strip.data -= HEADER_BYTES;
    strip.bytes += HEADER_BYTES;
    memcpy(strip.data, (u8[]){0x78, 0x01}, HEADER_BYTES);
  }
  return run->job.write(run->job.context, strip.index, strip.data, strip.bytes);
}

// False only for the thread that has the message.
static bool write_in_turn(Run *run, Strip strip, bool compressed) {
  pthread_mutex_lock(&run->lock);
  while (run->written != strip.index)
    pthread_cond_wait(&run->advanced, &run->lock);
  bool fine = run->failed || (compressed && write_strip(run, strip));
  if (!fine) {
    run->failed = true;
    run->next = run->strips;
  }
  run->written++;
  pthread_mutex_unlock(&run->lock);
  pthread_cond_broadcast(&run->advanced);
  return fine;
}

static bool take_strips(void *context, int thread) {
  (void)thread;
  Run *run = context;
  const Deflation *job = &run->job;
  if (run->next >= run->strips)
    return true;
  int most_rows = MIN(strip_rows(job->row_bytes), job->rows);
  size_t raw_room = ROUND_UP(most_rows * job->row_bytes, 64), room = raw_room / 8 * 13 + 1024;
  Workspace *work = malloc(sizeof *work + raw_room + MAX(room + 64, 2 * (size_t)job->row_bytes));
  if (!work)
    return fail("out of memory for compression");
  u8 *raw = work->buffers, *rest = raw + raw_room;

  bool fine = true;
  for (int index; fine && (index = run->next++) < run->strips;) {
    int top = index * most_rows, rows = MIN(most_rows, job->rows - top);
    Strip strip = {.index = index,
                   .first = !job->compress && (!job->joined || index == 0),
                   .last = !job->compress && (!job->joined || index == run->strips - 1),
                   .raw_bytes = rows * job->row_bytes,
                   .bytes = room,
                   .data = rest + HEADER_BYTES};
    job->fill(job->context, raw, top, rows, rest);
    bool compressed = job->compress
                          ? job->compress(job->context, raw, rows, strip.data, &strip.bytes)
                          : deflate_strip(work, job->level, raw, &strip);
    fine = write_in_turn(run, strip, compressed);
  }
  free(work);
  return fine;
}

bool deflate_strips(const Deflation *deflation) {
  if (deflation->row_bytes > MAX_DEFLATE_ROW_BYTES)
    return fail("a row of more than 1 GiB cannot be compressed: save as .npy");
  Run run = {.job = *deflation,
             .strips = CEIL_DIV(deflation->rows, strip_rows(deflation->row_bytes)),
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .advanced = PTHREAD_COND_INITIALIZER};
  return parallel_for(MIN(run.strips, settings.threads), take_strips, &run);
}
