/* The memory that Falcon's key generation works in. */
#ifndef PQOFFLINE_FALCON_KEYGEN_WORKSPACE_H
#define PQOFFLINE_FALCON_KEYGEN_WORKSPACE_H

#include "pqoffline/core.h"

typedef struct {
    uint64_t words[8 * PQO_MAX_N];
} pqo_falcon_keygen_workspace;

#endif
