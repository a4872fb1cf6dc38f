/* The entries of descriptor.h, which includes this once for each hash function. It defines ENTRY,
 * LMOTS and LMS, which put the hash into a name, and the type HASH with INTO_HASH to feed it. */

static inline void ENTRY(lms_generate)(const lms_set *set, lms_signer *s, uint8_t *public_key,
                                       void *token) {
    if (set->lms_type) {
        LMS(generate)(s->tree, set->lms_type, &s->leaf, s->seed);
        if (public_key != NULL) {
            LMS(encode_public)(public_key, set->lms_type, &s->leaf, s->tree);
        }
    } else if (public_key != NULL) {
        LMOTS(generate)(public_key, token, &s->leaf, s->seed, set->spacing);
    }
}

static inline int ENTRY(lms_keygen_with_token)(const void *set, void *signer, uint8_t *public_key,
                                               void *token, const pqo_random *random,
                                               void *workspace) {
    (void)workspace;
    const lms_set *p = set;
    lms_signer *s = signer;
    uint8_t id[PQO_LMS_ID_BYTES];
    random->draw(random, s->seed, p->n);
    random->draw(random, id, sizeof id);
    /* I is part of the public key. */
    PQO_DECLASSIFY(id, sizeof id);
    LMOTS(init)(&s->leaf, p->ots_type, id, 0);
    ENTRY(lms_generate)(set, s, public_key, token);
    return PQO_OK;
}

static inline int ENTRY(lms_keygen)(const void *set, void *signer, uint8_t *public_key,
                                    uint8_t *private_key, const pqo_random *random,
                                    void *workspace) {
    const lms_set *p = set;
    const lms_signer *s = signer;
    ENTRY(lms_keygen_with_token)(set, signer, public_key, NULL, random, workspace);
    if (private_key != NULL) {
        memset(private_key, 0, LMS_PRIVATE_BYTES(p->n, p->lms_type));
        memcpy(private_key, s->seed, p->n);
        memcpy(private_key + p->n, s->leaf.id, PQO_LMS_ID_BYTES);
    }
    return PQO_OK;
}

static inline int ENTRY(lms_load_private)(const void *set, void *signer, uint8_t *public_key,
                                          const uint8_t *private_key, size_t bytes,
                                          void *workspace) {
    (void)workspace;
    const lms_set *p = set;
    lms_signer *s = signer;
    if (bytes != LMS_PRIVATE_BYTES(p->n, p->lms_type)) {
        return PQO_BAD_LENGTH;
    }
    const uint8_t *id = private_key + p->n;
    memcpy(s->seed, private_key, p->n);
    LMOTS(init)(&s->leaf, p->ots_type, id, p->lms_type ? 0 : pqo_load_big32(id + PQO_LMS_ID_BYTES));
    /* I and q are part of the public key. */
    PQO_DECLASSIFY(&s->leaf, sizeof s->leaf);
    ENTRY(lms_generate)(p, s, public_key, NULL);
    return PQO_OK;
}

static inline int ENTRY(lms_precompute)(const void *set, void *token, void *signer,
                                        uint64_t position, const pqo_random *random,
                                        void *workspace) {
    (void)random, (void)workspace;
    const lms_signer *s = signer;
    pqo_lmots_leaf leaf = s->leaf;
    leaf.q += (uint32_t)position;
    LMOTS(generate)(NULL, token, &leaf, s->seed, ((const lms_set *)set)->spacing);
    return PQO_OK;
}

static inline int ENTRY(lms_sign)(const void *set, uint8_t *signature, void *signer,
                                  uint64_t position, const pqo_tokens *tokens,
                                  const pqo_message *message, const pqo_random *random,
                                  void *workspace) {
    (void)workspace;
    const lms_set *p = set;
    const lms_signer *s = signer;
    uint8_t *one_time = signature + (p->lms_type ? 4 : 0);
    uint8_t *randomiser = one_time + 4 + p->n; /* where the chains' values go, to spare the stack */
    pqo_lmots_leaf leaf = s->leaf;
    HASH hashed;
    leaf.q += (uint32_t)position;
    if (p->lms_type) {
        LMS(add_path)(signature, p->lms_type, &leaf, s->tree);
    }
    random->draw(random, randomiser, p->n);
    LMOTS(sign_start)(one_time, &hashed, &leaf, randomiser);
    int status = pqo_read_message(message, INTO_HASH, &hashed);
    if (status == PQO_OK) {
        uint8_t *coupon = tokens->take(tokens);
        if (coupon != NULL) {
            status = LMOTS(sign_online)(one_time, &leaf, coupon, p->spacing, &hashed);
        } else {
            LMOTS(sign)(one_time, &leaf, s->seed, &hashed);
        }
    }
    return status < 0 ? status : (int)p->signature_bytes;
}

static inline int ENTRY(lms_verify)(const void *set, const void *verifier, const uint8_t *signature,
                                    size_t bytes, const pqo_message *message, void *workspace) {
    (void)workspace;
    const lms_set *p = set;
    LMS(verifier) state;
    if (bytes != p->signature_bytes) {
        return PQO_BAD_LENGTH;
    }
    int status = (p->lms_type ? LMS(verify_start) : LMOTS(verify_start))(
        &state, verifier, LMS_PUBLIC_BYTES(p->n), signature, bytes);
    if (status == PQO_OK) {
        status = pqo_read_message(message, INTO_HASH, &state.hashed);
    }
    return status < 0 ? status : LMS(verify_finish)(&state);
}

/* Algorithm 7, and step 1 of algorithm 8: builds those trees down to this bottom one that differ
 * from the signer's. A tree that is built again is signed with the same bytes. */
static inline lms_signer *ENTRY(hss_move_to)(const hss_set *set, hss_signer *s, uint64_t number) {
    const lms_set *p = &set->tree;
    uint8_t *signed_key = hss_signed_keys(set, s) + 4;
    for (unsigned level = 1; level < set->levels; level++) {
        const unsigned below = set->height * (set->levels - 1 - level);
        if (!s->has_trees || hss_shift(s->bottom ^ number, below) != 0) {
            lms_signer *parent = hss_tree(set, s, level - 1), *child = hss_tree(set, s, level);
            uint8_t id[PQO_LMS_ID_BYTES], randomiser[PQO_LMS_MAX_N];
            uint8_t *key = signed_key + p->signature_bytes;
            pqo_lmots_leaf leaf = parent->leaf;
            HASH hashed;
            leaf.q = hss_leaf(set, hss_shift(number, below));
            pqo_hss_derive_child(child->seed, id, randomiser, &leaf, parent->seed);
            LMOTS(init)(&child->leaf, p->ots_type, id, 0);
            ENTRY(lms_generate)(p, child, key, NULL);
            LMOTS(sign_start)(signed_key + 4, &hashed, &leaf, randomiser);
            INTO_HASH(&hashed, key, LMS_PUBLIC_BYTES(p->n));
            LMOTS(sign)(signed_key + 4, &leaf, parent->seed, &hashed);
            LMS(add_path)(signed_key, p->lms_type, &leaf, parent->tree);
        }
        signed_key += p->signature_bytes + LMS_PUBLIC_BYTES(p->n);
    }
    s->bottom = number;
    s->has_trees = 1;
    return hss_tree(set, s, set->levels - 1);
}

static inline int ENTRY(hss_keygen)(const void *set, void *signer, uint8_t *public_key,
                                    uint8_t *private_key, const pqo_random *random,
                                    void *workspace) {
    const hss_set *p = set;
    uint8_t *top_key = hss_start(p, signer, public_key);
    return ENTRY(lms_keygen)(&p->tree, hss_tree(p, signer, 0), top_key, private_key, random,
                             workspace);
}

static inline int ENTRY(hss_load_private)(const void *set, void *signer, uint8_t *public_key,
                                          const uint8_t *private_key, size_t bytes,
                                          void *workspace) {
    const hss_set *p = set;
    uint8_t *top_key = hss_start(p, signer, public_key);
    return ENTRY(lms_load_private)(&p->tree, hss_tree(p, signer, 0), top_key, private_key, bytes,
                                   workspace);
}

static inline int ENTRY(hss_precompute)(const void *set, void *token, void *signer,
                                        uint64_t position, const pqo_random *random,
                                        void *workspace) {
    (void)random, (void)workspace;
    const hss_set *p = set;
    const lms_signer *bottom = ENTRY(hss_move_to)(p, signer, position >> p->height);
    hss_token *t = token;
    uint8_t *last = t->bytes + p->signed_keys_bytes;
    t->position = position;
    t->leaf = bottom->leaf;
    t->leaf.q = hss_leaf(p, position);
    memcpy(t->bytes, hss_signed_keys(p, signer), p->signed_keys_bytes);
    memset(last, 0, p->tree.signature_bytes);
    LMS(add_path)(last, p->tree.lms_type, &t->leaf, bottom->tree);
    LMOTS(generate)(NULL, last + p->tree.signature_bytes, &t->leaf, bottom->seed, p->tree.spacing);
    return PQO_OK;
}

/* Algorithm 8. */
static inline int ENTRY(hss_sign)(const void *set, uint8_t *signature, void *signer,
                                  uint64_t position, const pqo_tokens *tokens,
                                  const pqo_message *message, const pqo_random *random,
                                  void *workspace) {
    const hss_set *p = set;
    const size_t bytes = p->signed_keys_bytes + p->tree.signature_bytes;
    uint8_t *last = signature + p->signed_keys_bytes;
    hss_token *t = tokens->take(tokens);
    int status = PQO_TOKEN_SPENT;
    if (t == NULL) {
        lms_signer *bottom = ENTRY(hss_move_to)(p, signer, position >> p->height);
        memcpy(signature, hss_signed_keys(p, signer), p->signed_keys_bytes);
        status = ENTRY(lms_sign)(&p->tree, last, bottom, hss_leaf(p, position), &hss_no_tokens,
                                 message, random, workspace);
        return status < 0 ? status : (int)bytes;
    }
    if (t->position == position && t->leaf.type == p->tree.ots_type) {
        uint8_t randomiser[PQO_LMS_MAX_N];
        HASH hashed;
        memcpy(signature, t->bytes, bytes);
        random->draw(random, randomiser, p->tree.n);
        LMOTS(sign_start)(last + 4, &hashed, &t->leaf, randomiser);
        status = pqo_read_message(message, INTO_HASH, &hashed);
        if (status == PQO_OK) {
            status =
                LMOTS(sign_online)(last + 4, &t->leaf, t->bytes + bytes, p->tree.spacing, &hashed);
        }
    }
    pqo_wipe(t, p->token_bytes);
    return status < 0 ? status : (int)bytes;
}

#undef ENTRY
#undef LMOTS
#undef LMS
#undef HASH
#undef INTO_HASH
