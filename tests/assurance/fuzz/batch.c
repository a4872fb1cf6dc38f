/* Batch signatures, in both formats. A specimen's HINTS hold its format, and its CONTEXT the
 * statement that the base signed. No edit of a head or a message may lead to that statement. */
#include "pqoffline/batch.h"

#include "schemes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    span input = {data, bytes};
    const specimen *valid = choose_specimen(take_number(&input, 1));
    use_backend(take_number(&input, 1));
    specimen copy = edited(valid, input, SIGNATURE, MESSAGE);
    const span signature = copy.field[SIGNATURE], message = copy.field[MESSAGE];
    pqo_batch_format format;
    memcpy(&format, valid->field[HINTS].start, sizeof format);

    pqo_batch_proof proof;
    if (pqo_batch_parse(&proof, &format, signature.start, signature.bytes) == PQO_OK) {
        assert(proof.head_bytes < signature.bytes);
        assert(proof.head_bytes <= pqo_batch_max_head_bytes(&format));
        uint8_t statement[PQO_BATCH_MAX_STATEMENT_BYTES];
        pqo_batch_leaf_absorb(&proof.leaf, message.start, message.bytes);
        const span found = {statement, pqo_batch_climb(statement, &proof)};

        /* An IETF head ends in the length of the base signature, which is not hashed. */
        const size_t hashed_bytes = proof.head_bytes - (format.kind == PQO_BATCH_IETF ? 2 : 0);
        span original = valid->field[SIGNATURE];
        assert(same(found, valid->field[CONTEXT]) ==
               (same((span){signature.start, hashed_bytes}, take(&original, hashed_bytes)) &&
                same(message, valid->field[MESSAGE])));
    } else {
        assert(!same(signature, valid->field[SIGNATURE]));
    }
    release_specimen(&copy);
    return 0;
}
