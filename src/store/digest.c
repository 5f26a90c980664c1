#include "store/digest.h"

#include <openssl/evp.h>
#include <stdio.h>

static rf_hasher *begin(const EVP_MD *algorithm)
{
    rf_hasher *hasher = EVP_MD_CTX_new();

    EVP_DigestInit_ex(hasher, algorithm, NULL);
    return hasher;
}

rf_hasher *rf_sha256_begin(void)
{
    return begin(EVP_sha256());
}

void rf_hasher_add(rf_hasher *hasher, const void *data, size_t bytes)
{
    EVP_DigestUpdate(hasher, data, bytes);
}

rf_digest rf_hasher_finish(rf_hasher *hasher)
{
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned count = 0;
    rf_digest digest = {0};

    EVP_DigestFinal_ex(hasher, bytes, &count);
    EVP_MD_CTX_free(hasher);
    for (size_t i = 0; i < count; i++) {
        snprintf(digest.text + 2 * i, 3, "%02x", bytes[i]);
    }
    return digest;
}

static rf_digest digest_of(const EVP_MD *algorithm, rf_span data)
{
    rf_hasher *hasher = begin(algorithm);

    rf_hasher_add(hasher, data.start, data.length);
    return rf_hasher_finish(hasher);
}

rf_digest rf_sha256(rf_span data)
{
    return digest_of(EVP_sha256(), data);
}

rf_digest rf_sha1(rf_span data)
{
    return digest_of(EVP_sha1(), data);
}
