/* pqoffline/batch.h, with one call for all the messages of a batch. */
#ifndef PQO_FFI_BATCH_GLUE_H
#define PQO_FFI_BATCH_GLUE_H

#include "pqoffline/batch.h"

/* The messages lie one after another. */
void pqo_ffi_batch_hash_leaves(const pqo_batch_tree *tree, size_t first, const uint8_t *messages,
                               const size_t *lengths, size_t count);

void pqo_ffi_batch_write_heads(uint8_t *heads, const pqo_batch_tree *tree, size_t base_bytes);

/* Parses, absorbs the message and climbs. The statement's length, or a failure of parsing. */
int pqo_ffi_batch_statement(uint8_t *statement, pqo_batch_proof *proof,
                            const pqo_batch_format *format, const uint8_t *signature, size_t bytes,
                            const uint8_t *message, size_t message_bytes);

#endif
