/* Every truncation and one-byte change of two keys, in buffers of their exact size. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "der.h"

typedef int decoder(pqo_der_key *, const uint8_t *, size_t);

static int accepts(decoder *decode, const uint8_t *der, size_t bytes) {
    uint8_t *copy = memcpy(malloc(bytes), der, bytes);
    pqo_der_key found;
    int ok = decode(&found, copy, bytes);
    assert(!ok || (found.key.start > copy && found.key.start + found.key.bytes == copy + bytes));
    free(copy);
    return ok;
}

/* Prints the number of positions at which some change is accepted. */
static void damage(decoder *decode, uint8_t *der, size_t bytes) {
    for (size_t length = 0; length <= bytes + 1; length++) {
        assert(accepts(decode, der, length) == (length == bytes));
    }
    int free_positions = 0;
    for (size_t i = 0; i < bytes; i++) {
        int accepted = 0;
        for (int step = 0; step < 256; step++) {
            der[i]++;
            accepted += accepts(decode, der, bytes);
        }
        free_positions += accepted > 1;
    }
    printf("%d\n", free_positions);
}

int main(void) {
    uint8_t public_key[400] = {0x30, 0x82, 1, 13, 0x30, 6, 6, 4, 0x88,
                               0x37, 1,    0, 3,  0x82, 1, 1, 0};
    uint8_t private_key[400] = {0x30, 0x81, 142,  2, 1, 0, 0x30, 6,  6,
                                4,    0x88, 0x37, 1, 0, 4, 0x81, 128};
    damage(pqo_der_public_key, public_key, 17 + 256);
    damage(pqo_der_private_key, private_key, 17 + 128);
    return 0;
}
