/* The command loop. It runs each request once, however often the host has to send it. */
#include "commands.h"
#include "fault.h"
#include "hal.h"
#include "startup.h"

extern const char image_identity[];

static struct {
    frame_header header;
    command payload;
    uint8_t checksum[FRAME_CHECKSUM_BYTES];
} request;

/* Kept until the next request, to be sent again. */
static frame_header reply_header;
static outcome reply;

/* A new host learns which image this is, and inherits no key. */
static size_t greet(void) {
    forget_key(NULL);
    size_t bytes = 0;
    for (; image_identity[bytes] != 0 && bytes < sizeof reply; bytes++) {
        ((char *)&reply)[bytes] = image_identity[bytes];
    }
    return bytes;
}

static void serve(const frame_header *header) {
    const bool in_session = header->session == current_request.session;
    if (header->kind >= FRAME_REPLY || header->session == 0) {
        return; /* an echo, or nothing that a host sends */
    }
    if (!in_session && header->kind != FRAME_HELLO) {
        frame_send(&(frame_header){FRAME_NO_SESSION, 0, header->session, header->sequence}, NULL);
        return;
    }
    if (!in_session || header->sequence == current_request.sequence + 1) {
        current_request = *header;
        const size_t bytes =
            in_session ? run_command(&reply, header->kind, &request.payload, header->payload_bytes)
                       : greet();
        reply_header =
            (frame_header){FRAME_REPLY, (uint16_t)bytes, header->session, header->sequence};
        wipe_stack();
        frame_drop_input();
    }
    /* Before the reply: once the host has that, the next request can overrun the serial port. */
    pqo_wipe(&request.payload, sizeof request.payload);
    if (header->sequence == current_request.sequence) {
        frame_send(&reply_header, &reply);
    }
}

int main(void) {
    hal_init();
    wipe_stack();
    for (;;) {
        frame_receive(&request.header, sizeof request);
        serve(&request.header);
    }
}
