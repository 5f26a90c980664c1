/* Cryptographic hashes, as lower-case hexadecimal text. */
#ifndef RF_STORE_DIGEST_H
#define RF_STORE_DIGEST_H

#include "base/text.h"

enum { RF_SHA256_DIGITS = 64, RF_SHA1_DIGITS = 40 };

typedef struct {
    char text[RF_SHA256_DIGITS + 1];
} rf_digest;

typedef struct evp_md_ctx_st rf_hasher;

rf_hasher *rf_digest_sha256_begin(void);
void rf_digest_add(rf_hasher *hasher, const void *data, size_t bytes);
rf_digest rf_digest_finish(rf_hasher *hasher); /* and frees it */

rf_digest rf_digest_sha256(rf_span data);
rf_digest rf_digest_sha1(rf_span data);

#endif
