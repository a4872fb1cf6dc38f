/* The end of a session: a report to the host, and a reset. */
#ifndef PQO_FIRMWARE_FAULT_H
#define PQO_FIRMWARE_FAULT_H

#include "frames.h"

/* The last request that was accepted. Its session is 0 until the first handshake. */
extern frame_header current_request;

_Noreturn void fault_stack_overflow(void);

#endif
