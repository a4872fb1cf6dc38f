/* ChaCha20 as a generator, in the layout of Falcon's round 3: eight blocks at a time, with word w
 * of block j at words[8 w + j]. The state and the output are secret. */
#ifndef PQO_COMMON_CHACHA20_H
#define PQO_COMMON_CHACHA20_H

#include "common/dispatch.h"
#include "pqoffline/shake.h"

#define PQO_CHACHA20_WORDS 128
#define PQO_CHACHA20_CONSTANTS 0x61707865, 0x3320646E, 0x79622D32, 0x6B206574

typedef struct {
    uint32_t input[12]; /* words 4 to 15 of the ChaCha20 state */
    uint64_t counter;   /* XORed into words 14 and 15 */
} pqo_chacha20;

/* Takes 56 bytes from a finished SHAKE256. */
void pqo_chacha20_init(pqo_chacha20 *generator, pqo_shake256 *source);

PQO_KERNEL(void, pqo_chacha20_fill, (uint32_t words[PQO_CHACHA20_WORDS], pqo_chacha20 *generator));

#endif
