#include "store/digest.h"

#include <openssl/evp.h>
#include <stdio.h>

static rf_hasher *begin(const EVP_MD *algorithm)
{
    rf_hasher *hasher = EVP_MD_CTX_new();

    EVP_DigestInit_ex(hasher, algorithm, NULL);
    return hasher;
}

rf_hasher *rf_digest_sha256_begin(void)
{
    return begin(EVP_sha256());
}

void rf_digest_add(rf_hasher *hasher, const void *data, size_t bytes)
{
    EVP_DigestUpdate(hasher, data, bytes);
}

rf_digest rf_digest_finish(rf_hasher *hasher)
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

    rf_digest_add(hasher, data.start, data.length);
    return rf_digest_finish(hasher);
}

rf_digest rf_digest_sha256(rf_span data)
{
    return digest_of(EVP_sha256(), data);
}

rf_digest rf_digest_sha1(rf_span data)
{
    return digest_of(EVP_sha1(), data);
}
