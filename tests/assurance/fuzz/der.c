/* The TLS provider's DER. An accepted input must be the one encoding of what was found in it. */
#include "tls/der.h"

#include "harness.h"

/* Writing goes backwards, so that each length is known before its place comes. */
static uint8_t *prepend(uint8_t *at, const void *data, size_t bytes) {
    return memcpy(at - bytes, data, bytes);
}

static uint8_t *wrap(uint8_t *at, const uint8_t *end, uint8_t tag) {
    const size_t length = (size_t)(end - at);
    *--at = (uint8_t)length;
    if (length > 0xFF) {
        *--at = (uint8_t)(length >> 8);
    }
    if (length > 0x7F) {
        *--at = length > 0xFF ? 0x82 : 0x81;
    }
    *--at = tag;
    return at;
}

static span encode(const pqo_der_key *found, bool is_private) {
    static uint8_t buffer[1 << 17];
    uint8_t *end = buffer + sizeof buffer, *at = prepend(end, found->key.start, found->key.bytes);
    uint8_t *key = is_private ? wrap(at, end, 4) : wrap(prepend(at, "", 1), end, 3);
    at = wrap(wrap(prepend(key, found->oid.start, found->oid.bytes), key, 6), key, 0x30);
    at = wrap(is_private ? prepend(at, "\2\1\0", 3) : at, end, 0x30);
    return (span){at, (size_t)(end - at)};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    const span der = exact_copy((span){data, bytes});
    pqo_der_key found;
    if (pqo_der_public_key(&found, der.start, der.bytes)) {
        assert(same(encode(&found, false), der));
    }
    if (pqo_der_private_key(&found, der.start, der.bytes)) {
        assert(same(encode(&found, true), der));
    }
    release(der);
    return 0;
}
