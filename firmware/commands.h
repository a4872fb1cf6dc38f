/* The commands that follow the handshake. */
#ifndef PQO_FIRMWARE_COMMANDS_H
#define PQO_FIRMWARE_COMMANDS_H

#include "measure.h"

#define SEED_BYTES 32

typedef struct {
    uint32_t arguments[3];
    uint8_t seed[SEED_BYTES]; /* fresh for each command: the device has no entropy of its own */
    uint8_t input[MAX_INPUT_BYTES];
} command;

typedef struct {
    measurement cost; /* its status is the length of the output, or a failure */
    uint32_t held_bytes;
    key_state key;
    uint8_t output[MAX_OUTPUT_BYTES];
} outcome;

/* Returns how many bytes of the outcome there are. It may write over the command. */
size_t run_command(outcome *result, unsigned kind, command *request, size_t request_bytes);

#endif
