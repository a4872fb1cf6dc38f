/* Verification of batch signatures, over the operations of any base scheme. A device signs no
 * batches. The build defines BATCH_KIND, NODE_BYTES and CODE_POINT. */
#include "pqoffline/batch.h"

#include <string.h>

#include "scheme.h"

step run_batch_verify, run_batch_verify_unprepared;

/* The base's job is put together in the output, which a verification does not otherwise use. */
static int verify(job *work, size_t offset) {
    static const pqo_batch_format format = {BATCH_KIND, NODE_BYTES, CODE_POINT};
    signed_message parts;
    pqo_batch_proof proof;
    if (!split_signed(&parts, work, offset)) {
        return BAD_REQUEST;
    }
    const int status = pqo_batch_parse(&proof, &format, parts.signature, parts.signature_bytes);
    if (status < 0) {
        return status;
    }
    const size_t bytes = parts.signature_bytes - proof.head_bytes;
    if (2 + bytes + PQO_BATCH_MAX_STATEMENT_BYTES > MAX_OUTPUT_BYTES) {
        return PQO_BAD_LENGTH;
    }
    memcpy(work->output, &(uint16_t){(uint16_t)bytes}, 2);
    memcpy(work->output + 2, parts.signature + proof.head_bytes, bytes);
    pqo_batch_leaf_absorb(&proof.leaf, parts.message, parts.message_bytes);
    work->input_bytes = 2 + bytes + pqo_batch_climb(work->output + 2 + bytes, &proof);
    work->input = work->output;
    return run_verify(work);
}

int run_batch_verify(job *work) {
    return verify(work, 0);
}

int run_batch_verify_unprepared(job *work) {
    const size_t bytes = work->input_bytes;
    if (bytes < PUBLIC_KEY_BYTES) {
        return BAD_REQUEST;
    }
    work->input_bytes = PUBLIC_KEY_BYTES;
    const int status = run_load_public(work);
    work->input_bytes = bytes;
    return status < 0 ? status : verify(work, PUBLIC_KEY_BYTES);
}

operation find_operation(uint32_t index) {
    if (index != VERIFY && index != VERIFY_UNPREPARED) {
        return index == LOAD_PUBLIC ? operations[index] : (operation){0};
    }
    operation found = operations[index];
    found.run = index == VERIFY ? run_batch_verify : run_batch_verify_unprepared;
    found.held_bytes += BASE_SIGNATURE_BYTES + 2 + PQO_BATCH_MAX_STATEMENT_BYTES;
    return found;
}
