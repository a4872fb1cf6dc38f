/* The firmware's frames. The input is the receiver's room, and then noise on the line. Only sound
 * frames may come of the noise, and a frame that follows it must arrive exactly if it fits. */
#include "frames.h"

#include <setjmp.h>

#include "hal.h"
#include "harness.h"

enum { MAX_NOISE_BYTES = 4096, OVERHEAD_BYTES = sizeof(frame_header) + FRAME_CHECKSUM_BYTES };

static uint8_t line[4 * MAX_NOISE_BYTES];
static size_t written, consumed;
static jmp_buf silence;

void hal_write(uint8_t byte) {
    line[written++] = byte;
}

int hal_read(void) {
    return consumed < written ? line[consumed++] : -1;
}

void hal_wait(void) {
    longjmp(silence, 1);
}

static bool receive(frame_header *frame, size_t room) {
    if (setjmp(silence)) {
        return false;
    }
    frame_receive(frame, room);
    return true;
}

static uint32_t crc32(span data) {
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 0; bit < 8 * data.bytes; bit++) {
        crc = crc >> 1 ^ ((crc ^ (uint32_t)data.start[bit / 8] >> bit % 8) & 1) * 0xEDB88320u;
    }
    return ~crc;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    span input = {data, bytes};
    const size_t room = OVERHEAD_BYTES + take_number(&input, 2) % MAX_NOISE_BYTES;
    const span noise = take(&input, MAX_NOISE_BYTES);
    frame_header *frame = calloc(1, room);

    memcpy(line, noise.start, noise.bytes);
    written = noise.bytes, consumed = 0;
    /* The noise is the payload too, so that every byte is also sent. */
    const frame_header sent = {FRAME_RUN, (uint16_t)noise.bytes, 0xC0DBDCDD, (uint32_t)room};
    frame_send(&sent, noise.start);

    bool has_arrived = false;
    while (receive(frame, room)) {
        span received = {(const uint8_t *)frame, OVERHEAD_BYTES + (size_t)frame->payload_bytes};
        assert(received.bytes <= room);
        const span body = take(&received, received.bytes - FRAME_CHECKSUM_BYTES);
        assert(crc32(body) == take_number(&received, FRAME_CHECKSUM_BYTES));
        has_arrived = consumed == written && memcmp(frame, &sent, sizeof sent) == 0 &&
                      memcmp(frame + 1, noise.start, noise.bytes) == 0;
    }
    assert(has_arrived == (OVERHEAD_BYTES + noise.bytes <= room));
    free(frame);
    return 0;
}
