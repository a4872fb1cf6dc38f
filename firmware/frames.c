#include "frames.h"

#include <stdbool.h>

#include "hal.h"

enum { DELIMITER = 0xC0, ESCAPE = 0xDB, ESCAPED_DELIMITER = 0xDC, ESCAPED_ESCAPE = 0xDD };

#define CRC_POLYNOMIAL 0xEDB88320u
#define CRC_OF_A_SOUND_FRAME 0x2144DF1Cu /* of any bytes followed by their own CRC */
#define MOST_BYTES_TO_DROP (1u << 20)    /* a noisy line never falls silent */

static uint32_t extend_crc(uint32_t crc, const void *data, size_t bytes) {
    crc = ~crc;
    for (const uint8_t *byte = data; bytes > 0; bytes--) {
        crc ^= *byte++;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (CRC_POLYNOMIAL & (0 - (crc & 1)));
        }
    }
    return ~crc;
}

static uint8_t next_byte(void) {
    int byte;
    while ((byte = hal_read()) < 0) {
        hal_wait();
    }
    return (uint8_t)byte;
}

/* Reads up to a delimiter, and returns the length, or 0 for too long. */
static size_t read_unescaped(uint8_t *out, size_t room) {
    size_t bytes = 0;
    bool escaped = false, too_long = false;
    for (uint8_t byte; (byte = next_byte()) != DELIMITER; escaped = byte == ESCAPE) {
        if (bytes == room) {
            too_long = true;
        } else if (byte != ESCAPE) {
            out[bytes++] = !escaped ? byte : byte == ESCAPED_DELIMITER ? DELIMITER : ESCAPE;
        }
    }
    return too_long ? 0 : bytes;
}

void frame_receive(frame_header *frame, size_t room) {
    size_t bytes;
    do {
        bytes = read_unescaped((uint8_t *)frame, room);
    } while (bytes != sizeof *frame + frame->payload_bytes + FRAME_CHECKSUM_BYTES ||
             extend_crc(0, frame, bytes) != CRC_OF_A_SOUND_FRAME);
}

static void write_escaped(const void *data, size_t bytes) {
    for (const uint8_t *byte = data; bytes > 0; bytes--, byte++) {
        if (*byte == DELIMITER || *byte == ESCAPE) {
            hal_write(ESCAPE);
            hal_write(*byte == DELIMITER ? ESCAPED_DELIMITER : ESCAPED_ESCAPE);
        } else {
            hal_write(*byte);
        }
    }
}

void frame_send(const frame_header *header, const void *payload) {
    const uint32_t crc =
        extend_crc(extend_crc(0, header, sizeof *header), payload, header->payload_bytes);
    hal_write(DELIMITER);
    write_escaped(header, sizeof *header);
    write_escaped(payload, header->payload_bytes);
    write_escaped(&crc, sizeof crc);
    hal_write(DELIMITER);
}

void frame_drop_input(void) {
    for (uint32_t count = 0; count < MOST_BYTES_TO_DROP && hal_read() >= 0; count++) {
    }
}
