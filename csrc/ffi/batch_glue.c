#include "ffi/batch_glue.h"

void pqo_ffi_batch_hash_leaves(const pqo_batch_tree *tree, size_t first, const uint8_t *messages,
                               const size_t *lengths, size_t count) {
    pqo_batch_message group[4];
    for (size_t i = 0; i < count; messages += lengths[i++]) {
        group[i % 4] = (pqo_batch_message){messages, lengths[i]};
        if (i % 4 == 3 || i == count - 1) {
            pqo_batch_hash_leaves(tree, first + i - i % 4, group, i % 4 + 1);
        }
    }
}

void pqo_ffi_batch_write_heads(uint8_t *heads, const pqo_batch_tree *tree, size_t base_bytes) {
    const size_t bytes = pqo_batch_head_bytes(&tree->format, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        pqo_batch_write_head(heads + i * bytes, tree, i, base_bytes);
    }
}

int pqo_ffi_batch_statement(uint8_t *statement, pqo_batch_proof *proof,
                            const pqo_batch_format *format, const uint8_t *signature, size_t bytes,
                            const uint8_t *message, size_t message_bytes) {
    const int status = pqo_batch_parse(proof, format, signature, bytes);
    if (status != PQO_OK) {
        return status;
    }
    pqo_batch_leaf_absorb(&proof->leaf, message, message_bytes);
    return (int)pqo_batch_climb(statement, proof);
}
